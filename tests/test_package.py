import os
import subprocess
import sys
import zipfile

from support import LEAK, ROOT


def loaded_modules(code):
    script = f"import sys\ntry:\n {code}\nfinally:\n print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_help_loads_no_model():
    modules = loaded_modules("from evver.cli.main import main; main(['--help'])")
    assert not modules & {"onnxruntime", "tokenizers", "numpy", "pyarrow"}


def test_onnxruntime_starts_without_its_usage_reports():
    script = """
import os, sys
def at_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(at_import)
import evver
evver.Verifier()
"""
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"1"


def test_the_core_stands_alone():
    modules = loaded_modules("import evver; evver.Verifier().check('Rain is due')")
    assert not modules & {"torch", "transformers", "evver.cli", "evver.training", "pyarrow"}
    assert not modules & {"evver.audit", "evver.server", "evver.integrations"}


def test_the_wheel_is_small_and_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 45_000_000
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert (site / "evver/py.typed").exists()
    assert (site / "evver/model/bundled/card.md").exists()
    code = f"import evver; print(evver.__file__, evver.Verifier().check({LEAK!r}).label)"
    environment = os.environ | {"PYTHONPATH": str(site)}
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert out.decode().split() == [str(site / "evver/__init__.py"), "fact_checked"]
