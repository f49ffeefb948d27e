import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

os.environ.update(DVC_NO_ANALYTICS="true", MLFLOW_DISABLE_TELEMETRY="true", JAX_PLATFORMS="cpu")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.pop("MLFLOW_TRACKING_URI", None)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Sandbox:
    """A folder in which commands run as a user would run them."""

    def __init__(self, root):
        self.root, self.env = root, dict(os.environ)

    def __truediv__(self, name):
        return self.root / name

    def start(self, *command, first="", **options):
        """The child runs the Python `first`. A `preexec_fn` can deadlock beside JAX's threads."""
        if first:
            script = (
                f"import os, resource, signal, sys; {first}; os.execvp(sys.argv[1], sys.argv[1:])"
            )
            command = sys.executable, "-c", script, *command
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            list(map(str, command)), cwd=self.root, env=self.env, **streams, **options
        )

    def run(self, *command, fails=False, **options):
        """Standard output; or standard error, of a command that must fail."""
        process = self.start(*command, **options)
        out, err = process.communicate(timeout=400)
        assert (process.returncode != 0) == fails, out + err
        assert "Traceback" not in err, err
        self.stderr = err
        return err if fails else out

    def elcc(self, *arguments, **options):
        return self.run("elcc", *arguments, **options)

    def write(self, name, content):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def append(self, name, text):
        self.write(name, (self / name).read_text() + text)

    def replace(self, name, old, new):
        assert old in (self / name).read_text()
        self.write(name, (self / name).read_text().replace(old, new))

    def add_system(self, name, external=False):
        """Follow docs/adding-a-system.md."""
        page = (ROOT / "docs/adding-a-system.md").read_text().replace("lewis", name)
        blocks = dict(re.findall(r"```\w+\n# ([^\n]+)\n(.*?)```", page, re.DOTALL))
        for file in ("metadata.yml", *(["play.py"] if external else ["settings.py", "system.py"])):
            self.write(f"ecs/{name}/{file}", blocks[f"ecs/{name}/{file}"])
        if external:
            self.append(f"ecs/{name}/metadata.yml", blocks[f"ecs/{name}/metadata.yml, at the end"])
        self.add_params(yaml.safe_load(blocks["params.yaml"]))

    def add_params(self, additions):
        empty = {"images": {}, "systems": {}, "variants": {}, "image_variants": {}}
        params = {"scale": "standard", "device": "auto", **empty}
        if (self / "params.yaml").exists():
            params = yaml.safe_load((self / "params.yaml").read_text())
        for section, entries in additions.items():
            params[section] |= entries
        self.write("params.yaml", yaml.safe_dump(params, sort_keys=False))

    def use_dvc(self):
        """Make it a repository with the project's pipeline and its own copy of the code."""
        names = ".dvcignore", ".gitignore", ".gitattributes", ".dvc/config", ".dvc/.gitignore"
        for name in names:
            self.write(name, (ROOT / name).read_text())
        # The collection's own studies come last, and are of systems that a sandbox lacks.
        self.write("dvc.yaml", (ROOT / "dvc.yaml").read_text().partition("  study-")[0])
        shutil.copytree(ROOT / "src", self / "src")
        self.env["PYTHONPATH"] = str(self / "src")
        self.run("git", "init", "--quiet")
        self.commit()

    def clone(self, path):
        self.commit()
        self.run("git", "clone", "--quiet", "-c", "core.autocrlf=true", ".", path)
        copy = Sandbox(path)
        copy.env["PYTHONPATH"] = str(path / "src")
        return copy

    def without(self, *modules):
        """As if these were not installed. Importing MLflow also takes seconds."""
        hidden = "".join(f"sys.modules[{name!r}] = None\n" for name in modules)
        folder = self.root.with_name(f"{self.root.name}-site")
        folder.mkdir(exist_ok=True)
        (folder / "sitecustomize.py").write_text(f"import sys\n{hidden}")
        path = filter(None, [self.env.get("PYTHONPATH"), str(folder)])
        self.env["PYTHONPATH"] = os.pathsep.join(path)

    def commit(self):
        self.env |= {f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")}
        self.env |= {f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")}
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Save")

    def mlflow_runs(self, uri=None):
        from mlflow import MlflowClient

        self.mlflow = MlflowClient(uri or f"sqlite:///{self / 'mlruns/mlflow.db'}")
        return self.mlflow.search_runs([self.mlflow.get_experiment_by_name("elcc").experiment_id])


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def lewis(sandbox):
    sandbox.add_system("lewis")
    return sandbox


@pytest.fixture
def urns(sandbox):
    sandbox.add_system("urns", external=True)
    return sandbox


def game_of(name, project=None, **overrides):
    from elcc.pipeline import runner
    from elcc.project.project import Project

    project = project or Project(ROOT)
    job = project.job(name, overrides)
    return runner.game_of(project, job.system, job.recipe, job.params)


def record_of(job, statistics):
    outcome = {"channel": {}, "lines": 1, "device": "cpu", "versions": {}, "seconds": 1}
    metrics = {"system": {"success": 1}, "analysis": statistics}
    return msgspec.to_builtins(job.record(**outcome, metrics=metrics))


def need(found, what):
    """A user's machine may lack a server or a browser; CI may not."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")
    return found


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result
