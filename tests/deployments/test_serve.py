"""One `teachgrade serve`, used as an office would use it."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import psutil
import pytest

from scheme.channels import CHANNELS
from store.revisions import published_revision
from tests.pages import browser_tab
from tests.running import eventually, flow_runs, serving, small_workspace, task_runs, teachgrade

FIRST, SECOND = "2025-spring", "2025-fall"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """It has a `tasks.py`, `flows/` and Prefect settings of its own, which must all be ignored."""
    folder = tmp_path_factory.mktemp("served") / "R&D office 100%?"
    workspace = small_workspace(
        folder, (FIRST, SECOND), 100, tuple(CHANNELS), expert_share=0.8, class_size=12
    )
    (folder / "flows").mkdir()
    for name in ("tasks.py", "flows/__init__.py", "prefect.toml"):
        (folder / name).write_text("raise SystemExit('not ours')", encoding="utf-8")
    (folder / ".env").write_text("PREFECT_API_REQUEST_TIMEOUT=never", encoding="utf-8")
    with workspace.scheme_file.open("a", encoding="utf-8") as scheme:
        scheme.write('\n[calendar]\ntimezone = "Asia/Shanghai"\nschedule = ["0 6 15 7 *"]\n')
    return workspace


@pytest.fixture(scope="module")
def serve(workspace):
    with serving(workspace) as serve:
        yield serve


@pytest.fixture
def page(serve):
    """Chromium at the login page. The test fails if the UI asks for anything from elsewhere."""
    outside = []
    with browser_tab() as page:
        page.set_default_timeout(90_000)
        page.route(
            lambda url: not url.startswith(serve.address),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.goto(serve.address)
        yield page
    assert outside == []


@pytest.fixture
def webhook():
    """The address of a listener, and the texts that it has been sent."""
    received = []

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def deployment(serve, name):
    return serve.api.get(f"/deployments/name/{name}/{name}").json()


def test_it_listens_on_loopback_and_answers_nothing_without_the_password(serve, workspace):
    processes = [serve_process := psutil.Process(serve.process.pid), *serve_process.children()]
    listening = [
        each for process in processes for each in process.net_connections() if each.status == "LISTEN"
    ]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    for login in (None, ("teachgrade", "guess")):
        assert httpx.get(f"{serve.address}/api/admin/settings", auth=login).status_code == 401
        assert httpx.post(f"{serve.address}/api/flow_runs/filter", auth=login).status_code in (401, 403)
    assert (workspace.private("prefect") / "password").stat().st_mode & 0o077 == 0


def test_three_deployments_have_their_forms_and_the_scheme_s_schedule(serve, workspace):
    forms = {
        name: list(deployment(serve, name)["parameter_openapi_schema"]["properties"])
        for name in ("end-of-term", "grade-term", "backfill")
    }
    assert forms == {
        "end-of-term": ["workspace"],
        "grade-term": ["workspace", "term", "refit", "dry_run"],
        "backfill": ["workspace", "first", "last", "refit", "dry_run"],
    }
    [scheduled] = deployment(serve, "end-of-term")["schedules"]
    assert (scheduled["schedule"]["cron"], scheduled["schedule"]["timezone"]) == (
        "0 6 15 7 *",
        "Asia/Shanghai",
    )
    assert "15 July" in serve.output
    assert "end of term" not in [name for name, _, _ in flow_runs(workspace.private("prefect"))]


def test_a_form_cannot_name_another_workspace(serve, tmp_path):
    path = f"/deployments/{deployment(serve, 'backfill')['id']}/create_flow_run"
    with pytest.raises(httpx.HTTPStatusError, match="workspace"):
        serve.api.post(path, json={"parameters": {"workspace": str(tmp_path)}})


def test_a_second_serve_is_refused(serve, workspace):
    status, output = teachgrade(workspace, "serve", "--port", "0")
    assert status == 2
    assert "already running" in output


def test_a_command_beside_it_appears_there_with_every_task_run(serve, workspace):
    status, output = teachgrade(workspace, "run", FIRST)
    assert status == 0, output

    named = {"flow_runs": {"name": {"any_": [FIRST]}}}
    [run] = serve.api.post("/flow_runs/filter", json=named).json()
    assert run["state_name"] == "Completed"
    eventually(lambda: ("show artifacts", "COMPLETED") in task_runs(workspace.private("prefect"), workspace))
    nodes = dict(serve.api.get(f"/flow_runs/{run['id']}/graph-v2").json()["nodes"])
    parents = {
        node["label"]: {nodes[each["id"]]["label"] for each in node["parents"]} for node in nodes.values()
    }
    for channel in CHANNELS:
        assert f"ingest {channel}" in parents[f"validate {channel}"]
        assert f"train {channel}" in parents["train integrated"]
    assert sum(len(node["children"]) for node in nodes.values()) < 500  # above that the UI hides the edges


def test_an_office_logs_in_starts_a_run_sees_it_complete_and_opens_an_artifact(serve, workspace, page):
    page.get_by_placeholder("admin:pass").fill(serve.password)
    page.get_by_role("button", name="Login").click()
    page.get_by_role("link", name="Deployments").click()
    page.get_by_role("link", name="grade-term").first.click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Custom run").click()
    page.get_by_role("textbox", name="term").fill(SECOND)
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("tab", name="Upcoming").wait_for()  # back at the deployment
    eventually(lambda: (SECOND, "COMPLETED", None) in flow_runs(workspace.private("prefect")))

    page.get_by_role("link", name="Runs", exact=True).first.click()
    page.get_by_role("link", name=SECOND).click()
    page.get_by_text("Completed", exact=True).first.wait_for()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("heading", name="grade-distribution").click()
    page.get_by_role("cell", name="Excellent").wait_for()
    assert published_revision(workspace, SECOND) == 1


def test_the_automations_in_the_manual_pass_on_a_failure_and_a_skipped_term(serve, workspace, webhook):
    url, received = webhook
    kind = serve.api.get("/block_types/slug/custom-webhook").json()["id"]
    schemas = serve.api.post(
        "/block_schemas/filter", json={"block_schemas": {"block_type_id": {"any_": [kind]}}}
    )
    data = {"name": "office", "url": url, "json_data": {"text": "{{body}}"}}
    block = {
        "name": "office",
        "data": data,
        "block_type_id": kind,
        "block_schema_id": schemas.json()[0]["id"],
    }
    action = {
        "type": "send-notification",
        "block_document_id": serve.api.post("/block_documents/", json=block).json()["id"],
        "subject": "teachgrade",
    }
    for event, body in {
        "prefect.flow-run.Failed": "{{ flow_run.name }}: {{ flow_run.state.message }}",
        "teachgrade.term.skipped": "{{ event.resource.name }}: {{ event.payload.message }}",
    }.items():
        trigger = {"type": "event", "posture": "Reactive", "expect": [event]}
        automation = {"name": event, "trigger": trigger, "actions": [action | {"body": body}]}
        serve.api.post("/automations/", json=automation)

    path = f"/deployments/{deployment(serve, 'grade-term')['id']}/create_flow_run"
    serve.api.post(path, json={"parameters": {"term": "2031-fall"}})

    assert eventually(lambda: received) == ["2031-fall: there is no term '2031-fall' under data/"]

    (workspace.data / "2026-spring").mkdir()
    shutil.copy(workspace.data / FIRST / "classes.csv", workspace.data / "2026-spring")
    serve.api.post(f"/deployments/{deployment(serve, 'end-of-term')['id']}/create_flow_run", json={})
    assert eventually(lambda: received[1:])[0].startswith("2026-spring: it looks half uploaded")
