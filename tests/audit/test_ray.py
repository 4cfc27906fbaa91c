import os
import subprocess
import sys

from support import many_items, mbfc, results_of, write

# Kills an actor once the first results are in.
SCRIPT = """
import sys, psutil
from evver.audit import store
from evver.cli.main import main
store.CHUNK_ITEMS = 20
save, killed = store.Store.save, []

def save_and_kill(self, results):
    if not killed:
        children = psutil.Process().children(recursive=True)
        killed.append(next(p for p in children if "_Actor" in " ".join(p.cmdline())))
        killed[0].kill()
        print("killed a worker")
    return save(self, results)

store.Store.save = save_and_kill
sys.exit(main(sys.argv[1:]))
"""


def test_ray_gives_the_same_result_though_a_worker_is_killed(evver, tmp_path):
    ratings = write(tmp_path, "ratings.json", mbfc(site1="low"))
    command = ["audit", many_items(tmp_path, 3000), "--ratings", ratings, "-o"]
    evver(*command, tmp_path / "local")
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *command, tmp_path / "ray", "--engine", "ray"],
        env=os.environ | {"RAY_ADDRESS": ""},
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "killed a worker" in done.stdout + done.stderr
    assert results_of(tmp_path / "ray") == results_of(tmp_path / "local")
