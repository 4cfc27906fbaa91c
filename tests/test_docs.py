import json
import re
import shlex
import shutil

import pytest
from support import LEAK, NEWS, ROOT

PAGES = sorted([ROOT / "README.md", ROOT / "CONTRIBUTING.md", *(ROOT / "docs").rglob("*.md")])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pages_with("python")
def test_python_samples_run(page, verifier):
    names = {"search_results": [LEAK, NEWS], "assessments": [verifier.check(LEAK)]}
    given = len(names)
    exec("\n".join(blocks(page, "python")), names)
    assert len(names) > given + 1


@pages_with("sh")
def test_commands_run(page, evver, tmp_path, monkeypatch, tiny_corpus, tiny_encoder):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    stand_ins = {"CORPUS": tiny_corpus / "train.csv", "ENCODER": tiny_encoder}
    for line in "".join(blocks(page, "sh")).splitlines():
        done = evver(*(stand_ins.get(word, word) for word in shlex.split(line)[1:]))
        assert done.status == 0, f"{line}: {done.err}"


def test_the_mcp_configuration_is_a_command():
    from evver.cli.main import build_parser

    [block] = blocks(ROOT / "docs/server.md", "json")
    arguments = build_parser().parse_args(json.loads(block)["mcpServers"]["evver"]["args"])
    assert arguments.run.__module__ == "evver.cli.mcp"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
