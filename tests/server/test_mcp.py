import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from support import HOAX, LEAK, NEWS, mbfc, write


def test_the_official_client_uses_each_tool(tmp_path, verifier):
    ratings = write(tmp_path, "ratings.json", mbfc(a="low"))
    arguments = ["-m", "evver", "mcp", "--ratings", str(ratings)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    response = {"query": "q", "results": [{"title": HOAX}, {"title": LEAK}]}
    calls = [
        ("check_evidence", {"items": [LEAK, {"title": NEWS}]}),
        ("filter_results", {"results": response, "policy": "unreliable-only"}),
        ("look_up_source", {"url": "https://web.archive.org/web/2020/https://a.example/x"}),
        ("check_evidence", {"items": [NEWS], "policy": "none"}),
    ]

    async def talk():
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*c) for c in calls]

    tools, (checked, kept, source, failed) = asyncio.run(talk())
    assert [tool.name for tool in tools if tool.output_schema] == [name for name, _ in calls[:3]]
    assert checked.structured_content["results"] == [
        a.to_dict() for a in verifier.check_many([LEAK, NEWS])
    ]
    assert kept.structured_content["kept"] == [{"title": LEAK}]
    assert (source.structured_content["site"], source.structured_content["rating"]) == (
        "a.example",
        "low",
    )
    assert (failed.is_error, "unknown policy" in failed.content[0].text) == (True, True)
