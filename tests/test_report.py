import pytest
import servers
from conftest import ROOT, record_of

from elcc.collection import paper
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.report import fidelity

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_report_in_a_browser(urns):
    urns.elcc("train", "urns", "4-states", "--out", "mine/run")
    urns.write("mine/long.txt", "1 2 3 4\n1 2 4 3\n" * 600)
    rows = "".join(f"wa </script>{n} {HOSTILE.replace(' ', '/')},={n}\n" for n in "aab")
    urns.write(f"mine/{HOSTILE}'.csv", f"message,{HOSTILE}\n{rows}")
    urns.elcc("report", "mine", "--out", "mine/site")
    urns.elcc("report", "mine", "--out", "mine/site")
    with servers.browser_page() as page:
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request", lambda request: request.url.startswith("file:") or trouble.append(request)
        )
        page.goto((urns / "mine/site/index.html").as_uri())
        names = page.locator("#corpora tbody tr:visible a")
        page.locator("#scatter .point").first.wait_for()
        page.locator("#corpora").get_by_role("button", name="Line Count").click()
        assert names.all_inner_texts() == [f"{HOSTILE}'.csv", "run", "long.txt"]
        page.select_option("#up", label="Line Count")
        assert page.locator("#scatter .point").count() == 3
        page.fill("#filter", "IMG")
        assert (names.count(), page.locator("#scatter .point").count()) == (1, 1)
        names.click()
        assert page.inner_text("h1") == f"{HOSTILE}'.csv"
        assert page.locator("#examples td").all_inner_texts()[1] == "=a"
        assert "</script>a" in page.inner_text("#examples")
        page.locator("figure .bars").wait_for()
        assert page.locator("img").count() == 0
        assert trouble == []


def test_the_fidelity_page_finds_the_papers_trends(tmp_path):
    project, published = Project(ROOT), paper.published_statistics()
    entries = [
        Entry(tmp_path, name).with_record(record_of(project.job(name), published[name]))
        for name in project.matching(["nav-to-center"])
    ]
    plots = {plot["title"]: plot for plot in fidelity.content(entries)[0]["plots"]}
    for setting, tau in (("temperature", 0.64), ("lexicon_size", 0.60)):
        ours, theirs = plots[f"1-gram Entropy against {setting}"]["data"]
        assert theirs["name"] == f"published (tau {tau:.2f})"
        assert ours["y"] == pytest.approx(theirs["y"])
