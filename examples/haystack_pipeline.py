"""A live assistant on Haystack. It wants fact-checks, so only unreliable pages go."""

import os

os.environ.setdefault("HAYSTACK_TELEMETRY_ENABLED", "False")

from haystack import Document, Pipeline

from evver.integrations.haystack import EvverFilter

pipeline = Pipeline()
pipeline.add_component("evver", EvverFilter(policy="unreliable-only"))
pipeline = Pipeline.loads(pipeline.dumps(), allowed_modules=["evver.integrations.haystack"])

found = [
    Document(content="Fact check: No, this photo does not show a shark on a motorway"),
    Document(content="BOMBSHELL: Globalist elites ENGINEERED the storm, and the media is SILENT!"),
]
for document in pipeline.run({"evver": {"documents": found}})["evver"]["kept"]:
    print(document.meta["evver"]["label"], document.content)
