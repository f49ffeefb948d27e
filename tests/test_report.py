"""The report, in a real browser."""

import base64
import io
import json
import re
import shutil

import pytest
import servers
from conftest import ROOT, record_of
from PIL import Image, ImageChops, ImageStat

import elcc
from elcc.analysis import suite
from elcc.collection import finding, paper
from elcc.collection.entries import Entry
from elcc.project.project import Project
from elcc.report import definitions, dictionary, fidelity, site
from elcc.report.corpus_page import Page

HOSTILE = "<img src=x onerror=alert(1)>"
STORED = ROOT / "tests/stored/format-1"


@pytest.fixture(scope="module")
def browser():
    with servers.browser_page() as page:
        yield page.context.browser


@pytest.fixture
def page(browser):
    """Offline, and without an error."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda note: note.type == "error" and trouble.append(note.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r))
    yield page
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The report on a small run of each kind of game."""
    out = tmp_path_factory.mktemp("stored")
    site.write(Project(ROOT), finding.under(STORED), out)
    return out


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The report of a clone that has only what git holds."""
    root = tmp_path_factory.mktemp("clone")
    in_dvc = shutil.ignore_patterns("*.jsonl", "*.parquet", "*.safetensors")
    shutil.copytree(ROOT / "data/corpora", root / "data/corpora", ignore=in_dvc)
    project = Project(root)
    site.write(project, finding.of_project(project), root / "report")
    return root / "report"


def visit(page, report, name):
    page.goto((report / "index.html").as_uri())
    page.locator("#corpora").get_by_role("link", name=name, exact=True).click()
    page.wait_for_selector("body[data-ready]")


def entries(page, side):
    """The text of each entry in a list of the dictionary, with its count."""
    texts, counts = (page.locator(f"#{side} {part}") for part in (".entry", ".count b"))
    numbers = [int(count.replace(",", "")) for count in counts.all_text_contents()]
    return dict(zip(texts.all_text_contents(), numbers, strict=True))


def rows(page, selector):
    return page.eval_on_selector_all(
        f"{selector} tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )


def test_the_dictionary_is_searched_both_ways_over_the_whole_corpus(sandbox, page):
    common = [("wa ki", "red", "box")] * 40 + [("wa to", "red", "ball")] * 30
    rare = [(f"mu n{n}", "blue", "box") for n in range(603)] + [("wa ki", "blue", "box")] * 2
    lines = "".join(f"{','.join(row)}\n" for row in common + rare)
    sandbox.write("talk.csv", f"message,hue,shape\n{lines}")
    sandbox.elcc("report", "talk.csv")
    visit(page, sandbox / "talk.csv-report", "talk.csv")
    assert "2 attributes named hue, shape" in page.inner_text("#reading")
    assert page.inner_text("#summary") == (
        "675 uses: 605 different messages, and 3 different meanings."
    )
    page.locator("#messages .entry").first.click()
    assert entries(page, "meanings") == {"hue: red shape: box": 40, "hue: blue shape: box": 2}
    assert "604 messages in all" in page.inner_text("#meanings")
    page.locator("#meanings .entry").last.click()
    assert "605 uses (90% of 675): 604 different messages" in page.inner_text("#summary")
    assert "The 20 commonest of 604" in page.inner_text("#messages")
    page.get_by_role("button", name="Show more").click()
    assert len(entries(page, "messages")) == 100
    page.go_back()
    assert entries(page, "messages") == {"wa ki": 42}

    page.click("#clear")
    page.fill("#tokens", "n602")
    assert entries(page, "messages") == {"mu n602": 1}
    page.locator("#messages").get_by_text("example").click()
    assert page.input_value("#number") == "672"
    page.fill("#tokens", "wa")
    for match, count in {"starts with": 2, "ends with": 0, "is": 0, "contains": 2}.items():
        page.select_option("#match", match)
        assert len(entries(page, "messages")) == count
    page.fill("#words", "BALL")
    assert entries(page, "messages") == {"wa to": 30}
    page.get_by_label("hue").select_option(label="blue")
    assert page.inner_text("#summary") == "Nothing on this page matches."
    page.fill("#tokens", "wa zz")
    assert "has the token “zz”" in page.inner_text("#summary")
    page.locator("#cbm").get_by_role("button", name="to", exact=True).click()
    assert entries(page, "meanings") == {"hue: red shape: ball": 30}


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.iterdir()))
def test_every_game_is_described_drawn_and_counted(stored, page, name):
    visit(page, stored, name)
    spoken = elcc.read(STORED / name).by_utterance()
    table = spoken.meanings.filter(like="attr_")
    messages = [" ".join(map(str, line)) or "(empty)" for line in spoken.messages()]
    assert page.inner_text("#summary").startswith(f"{len(spoken):,} uses: {len({*messages}):,} ")
    assert f"and {len(table.drop_duplicates()):,} different meaning" in page.inner_text("#summary")
    shown = entries(page, "messages")
    assert shown == {message: messages.count(message) for message in shown}
    assert "Success is" in page.inner_text("#game")
    assert page.locator("#scene svg, #scene table").count() == 1
    assert "Outcome" in page.inner_text("#facts")
    page.locator("#messages .entry").first.click()
    page.click("#next")
    assert "attr_" not in page.inner_text("#dictionary") + page.inner_text("#morphemes")
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_a_game_of_werewolf_is_stepped_through(stored, page):
    corpus = elcc.read(STORED / "rlupus")
    line, said = corpus.meanings.iloc[1], corpus.utterances.query("line == 1")
    visit(page, stored, "rlupus")
    page.fill("#number", "1")
    page.press("#number", "Enter")
    wolves = ", ".join(str(seat) for seat, wolf in enumerate(line.wolves) if wolf)
    assert f"seats {wolves}." in page.inner_text("#facts")
    assert ("villagers won" in page.inner_text("#facts")) == line.success
    transcript = rows(page, "#transcript")
    assert [int(row[1]) for row in transcript] == said.speaker.tolist()
    assert [int(token) for row in transcript for token in row[2].split()] == corpus[1]
    assert [row[3] == "wolf" for row in transcript] == line.wolves[said.speaker].tolist()
    page.click("#forward")
    assert f"night kill. Seat {line.deaths[0]}, a villager, is killed" in page.inner_text("#scene")
    assert page.locator("#transcript .now").count() == (said.step == 1).sum()
    page.reload()
    assert page.inner_text("#turn") == f"Turn 2 of {said.step.nunique()}"
    page.get_by_label("role").select_option(label="wolf")
    assert page.inner_text("#summary").startswith(f"{corpus.utterances.attr_0.sum()} uses")


def test_a_mission_is_shown_in_words(stored, page):
    line = elcc.read(STORED / "babyai-sr").meanings.iloc[0]
    colour = ["red", "green", "blue", "purple", "yellow", "grey"][line.mission_colour]
    visit(page, stored, "babyai-sr")
    kind = {5: "key", 6: "ball", 7: "box"}[line.mission_kind]
    assert f"Go to the {colour} {kind}." in page.inner_text("#facts")
    assert f"after {line.steps} steps" in page.inner_text("#facts")
    assert "steps ahead to the target" in page.inner_text("#meanings")  # as format 1 had it


def test_a_run_is_read_with_the_options_of_analyze(sandbox, page):
    said = elcc.read(STORED / "rlupus").utterances
    sandbox.elcc(
        "report", STORED / "rlupus", "--where", "attr_0=1", "--metrics", "cbm", "--out", "a"
    )
    visit(page, sandbox / "a", "rlupus/9-player.run-0")
    assert page.inner_text("#summary").startswith(f"{said.attr_0.sum()} uses")
    assert "phase: night kill" in page.inner_text("#meanings")
    sandbox.write("mine.csv", "attr_0\n" + "1\n" * said.line.nunique())
    sandbox.elcc(
        "report", STORED / "rlupus", "--meanings", "mine.csv", "--metrics", "cbm", "--out", "b"
    )
    visit(page, sandbox / "b", "rlupus/9-player.run-0")
    assert [*entries(page, "meanings")] == ["attribute 0: 1"]


def test_a_class_is_shown_by_its_photograph(sandbox, page):
    from elcc.corpus import writer
    from elcc.images import photos

    some = [*photos.pictures()][:: photos.CROPS][:2]
    meanings = {"row": [0, photos.CROPS], "attr_0": [picture.label for picture in some]}
    (sandbox / "run").mkdir()
    writer.write_corpus(sandbox / "run", [writer.Lines([[1, 2], [2, 1]], meanings)])
    project = Project(ROOT)
    record = json.loads((ROOT / "data/corpora/ec-at-scale/photos-1x1/run.json").read_text())
    record = {key: record[key] for key in record.keys() - {"files", "corpus_sha256"}}
    sandbox.write("run/run.json", json.dumps(record))
    site.write(project, [Entry(sandbox / "run", "run")], sandbox / "out")
    visit(page, sandbox / "out", "run")
    for image, picture in zip(page.locator("#meanings img").all(), some, strict=True):
        shown = Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src").split(",")[1])))
        difference = ImageChops.difference(shown, picture.load().resize(shown.size))
        assert max(ImageStat.Stat(difference).mean) < 8
    assert "The sender's photograph" in page.inner_text("#scene")

    record["images"] |= {"source": "mine", "path": "private"}
    sandbox.write("run/run.json", json.dumps(record))
    sent = Page.of(project, Entry(sandbox / "run", "run")).html()
    assert "data:image" not in sent
    assert "shown by `elcc report` alone" in sent


def test_users_text_is_shown_as_typed(sandbox, page):
    forms = ["mi\u200cra", "a\u00a0b", "</script>", HOSTILE, "\u05d0\u05d1", "007"]
    values = [("007", 1990, "1.1", "north"), ("7", 2001, "1.10", "south")]
    lines = [f"{form}|x,{','.join(map(str, values[n % 2]))}\n" for n, form in enumerate(forms)]
    name = f"{HOSTILE}\u200c'.csv"
    sandbox.write(f"mine/{name}", f"message,agent,year,{HOSTILE},line\n{''.join(lines)}")
    sandbox.elcc("report", "mine", "--separator", "|")
    visit(page, sandbox / "mine-report", name)
    assert page.text_content("h1") == name
    assert [*entries(page, "messages")] == [f"{form} x" for form in forms]
    assert [*entries(page, "meanings")] == [
        f"agent: {a} year: {b} {HOSTILE}: {c} line: {d}" for a, b, c, d in values
    ]
    for form in forms:
        page.fill("#tokens", form)
        assert entries(page, "messages") == {f"{form} x": 1}
    assert page.locator("img").count() == 0


def test_what_reading_changed_is_said(sandbox, page):
    sandbox.write("talk.csv", "epoch,form,who\n" + "1,ab,Sie\n1,ba,sie\n2,bb,wir\n" * 3)
    sandbox.elcc("report", "talk.csv", "--separator", "none", "--out", "all")
    visit(page, sandbox / "all", "talk.csv")
    assert "Read sie as Sie" in page.inner_text("main")
    assert "Left out: the column epoch" in page.inner_text("#reading")
    page.fill("#tokens", "ba")
    assert entries(page, "messages") == {"b a": 3}
    sandbox.elcc("report", "talk.csv", "--group-by", "epoch", "--separator", " ", "--out", "groups")
    visit(page, sandbox / "groups", "talk.csv epoch=2")
    assert entries(page, "messages") == {"bb": 3}


def test_sets_vectors_and_bare_messages(sandbox, page):
    pairs = {"sets": [["red", "box"], ["red"]], "vectors": [[0.25, 1.5], [0.125, 3.0]]}
    for name, meanings in pairs.items():
        records = [{"message": [n, 1], "meaning": one} for n, one in enumerate(meanings)]
        sandbox.write(f"mine/{name}.json", json.dumps(records * 3))
    sandbox.write("mine/bare.jsonl", "[1, 2]\n[]\n")
    sandbox.elcc("report", "mine")
    visit(page, sandbox / "mine-report", "sets.json")
    page.get_by_label("concepts").select_option(label="box")
    assert entries(page, "meanings") == {"concepts: box, red": 3}
    visit(page, sandbox / "mine-report", "vectors.json")
    assert [*entries(page, "meanings")] == ["vector: 0.25, 1.5", "vector: 0.125, 3"]
    visit(page, sandbox / "mine-report", "bare.jsonl")
    assert entries(page, "messages") == {"1 2": 1, "(empty)": 1}


def test_a_page_says_how_much_of_a_large_corpus_it_holds(sandbox, page, monkeypatch):
    monkeypatch.setattr(dictionary, "MOST_UTTERANCES", 50)
    path = sandbox.write("many.jsonl", "".join(f"[{n}]\n" for n in range(200)))
    site.write(Project(sandbox.root), [Entry(path, "many")], sandbox / "out")
    visit(page, sandbox / "out", "many")
    assert "50 of its 200 lines" in page.inner_text("#partial")
    assert page.inner_text("#facts dd") == page.input_value("#number")
    page.click("#previous")
    assert int(page.inner_text("#facts dd")) > 150


def test_a_clone_shows_every_language_from_its_excerpt(clone, page):
    name = "egg-reconstruction/4-attr_4-val_10-vocab_10-len"
    visit(page, clone, name)
    assert " of the 10,000 games" in page.inner_text("#partial")
    assert f"elcc build {name}" in page.inner_text("#partial")
    assert "pull" not in page.inner_text("#partial")  # no remote has it
    page.goto((clone / "index.html").as_uri())
    column = page.locator("#corpora th").all_text_contents().index("messages here")
    held = {row[0]: row[column] for row in rows(page, "#corpora")}
    without = [n for n in held if not (ROOT / "data/corpora" / n / "excerpt.json.gz").exists()]
    assert [n for n in held if held[n] == "none"] == without
    assert len(without) < len(held) / 2


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("task-and-talk/overcomplete", r"The questioner guessed [a-z]+ and [a-z]+, "),
        ("iterated-learning/reset-both", r"The listener picked (the speaker's|colour \d)"),
        ("ease-of-teaching/reset", r"The listener picked (the speaker's|colour \d)"),
        ("anti-efficient/lazimpa", r"The receiver named item \d+, "),
    ],
)
def test_an_added_systems_page_tells_how_a_game_ended(clone, page, name, told):
    visit(page, clone, name)
    assert re.search(told, page.inner_text("main"))


def test_the_first_page_filters_plots_and_remembers(clone, page):
    def seen():
        return page.locator("#corpora tbody tr:visible").count(), page.locator(".point").count()

    page.goto((clone / "index.html").as_uri())
    assert seen() == (92, 92)
    page.fill("#filter", "nothing like it")
    assert "No corpus matches" in page.inner_text("#matches")
    page.fill("#filter", "navigation recorded")
    assert seen() == (38, 38)
    page.select_option("#system", "babyai-sr")
    page.select_option("#up", "topsim")
    page.select_option("#across", "Token Count")
    page.check("#logarithmic")
    page.locator("#corpora").get_by_role("button", name="topsim", exact=True).click()
    records = ROOT.glob("data/corpora/babyai-sr/*/metadata.json")
    topsims = [json.loads(p.read_text())["metrics"]["extended"]["topsim"]["value"] for p in records]
    positive = sum(value > 0 for value in topsims)
    assert seen() == (18, positive)
    if positive < 18:
        assert f"{18 - positive} at or below 0" in page.inner_text("#scatter")
    assert {"200,000", "500,000"} <= {*page.locator("#scatter .tick").all_text_contents()}
    assert "Topographic similarity" in page.inner_text("#axes")
    before = page.inner_text("main")
    page.locator("#scatter a").last.click()
    page.wait_for_selector("#dictionary")
    page.go_back()
    page.locator(".point").first.wait_for()
    assert (page.inner_text("main"), page.input_value("#up")) == (before, "topsim")
    counts = next(row for row in rows(page, "main") if row[0] == "Unique Tokens" and len(row) > 2)
    assert "." not in "".join(counts)


def test_tables_fit_a_phone_and_a_laptop(clone, page):
    page.goto((clone / "fidelity.html").as_uri())
    assert " of 73 corpora are in the published range" in page.inner_text("#verdict")
    cut = "all => all.filter(one => one.scrollWidth > one.clientWidth).length"
    assert page.eval_on_selector_all("main > .scroll", cut) == 0
    assert page.locator("main > .scroll a").count() == 73
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((clone / "index.html").as_uri())
    success = page.locator("#corpora td[data-value]").first.bounding_box()
    assert success["x"] + success["width"] < 375 == page.evaluate("document.body.scrollWidth")
    assert (
        page.eval_on_selector("#corpora td", "cell => getComputedStyle(cell).position") == "static"
    )


def test_runs_are_told_apart_by_their_settings(urns, page):
    for states in (3, 5):
        urns.elcc("build", "4-states", "--seeds", "2", "--set", f"states={states}")
    urns.elcc("report")
    page.goto((urns / "report/index.html").as_uri())
    assert sorted(page.locator("#corpora td b").all_text_contents()) == [
        f"states={states} seed={seed}" for states in (3, 5) for seed in (0, 1)
    ]
    page.get_by_role("link", name="Studies").click()
    found = rows(page, "section > .scroll")
    assert [row[:2] for row in found] == [["3", "2"], ["5", "2"]]
    records = [json.loads(path.read_text()) for path in urns.root.glob("data/runs/*/*/run.json")]
    won = [r["metrics"]["system"]["success"] for r in records if r["params"]["states"] == 3]
    assert float(found[0][2].split()[0]) == pytest.approx(sum(won) / 2, abs=0.001)
    page.locator("figure .point").first.wait_for()
    assert page.locator("figure").first.locator(".point").count() == 4 + 2


def test_history_has_its_plots(lewis, page):
    lewis.elcc("train", "lewis", "4-states", "--set", "snapshots=4", "--analyze", "--out", "run")
    lewis.elcc("report", "run")
    visit(page, lewis / "run-report", "lewis/4-states")
    history = json.loads((lewis / "run/metadata.json").read_text())["metrics"]["history"]
    figure = page.locator("figure", has_text="History: 1-gram Entropy")
    figure.scroll_into_view_if_needed()
    figure.locator(".point").first.wait_for()
    assert figure.locator(".point").count() == len(history) == 4


def test_other_files_neither_stop_the_report_nor_are_lost(urns):
    urns.elcc("train", "urns", "4-states")
    urns.write("report/notes.txt", "mine")
    urns.elcc("report")
    collection = (urns / "report/index.html").read_text()
    urns.write("mine/talk.txt", "1 2\n2 1\n")
    urns.write("mine/notes.txt", "Ask about the second run.\n")
    urns.write("mine/budget.csv", "item,cost\ntea,3\n")
    assert urns.elcc("report", "mine").strip() == "mine-report/index.html"
    assert "budget.csv: Name the column" in urns.stderr
    assert [path.name[:8] for path in urns.root.glob("mine-report/corpora/*")] == ["talk.txt"]
    assert "1 more could not be read" in (urns / "mine-report/index.html").read_text()
    assert (urns / "report/index.html").read_text() == collection
    assert (urns / "report/notes.txt").read_text() == "mine"
    assert "--column" in urns.elcc("report", "mine/talk.txt", "mine/budget.csv", fails=True)
    assert "never occurs" in urns.elcc("report", "mine/talk.txt", "--eos", "9", fails=True)
    assert "holds other files" in urns.elcc("report", "--out", "mine", fails=True)


def test_files_of_one_name_each_get_a_page(sandbox, page):
    for folder, token in (("a", 1), ("b", 2)):
        sandbox.write(f"{folder}/talk.jsonl", f"[{token}]\n")
    sandbox.elcc("report", "a", "b")
    visit(page, sandbox / "a-report", "a/talk.jsonl")
    assert entries(page, "messages") == {"1": 1}


def test_a_damaged_run_is_named_and_stops_no_other(urns):
    for variant in ("4-states", "8-states"):
        urns.elcc("train", "urns", variant, "--analyze")
    urns.write("data/corpora/urns/4-states/corpus.jsonl", "[0]\n" * 500)
    urns.write("data/runs/urns/lost/run.json", "{")
    error = urns.elcc("report", fails=True)
    assert "4-states/corpus.jsonl is not the file" in error
    assert "lost/run.json is not valid JSON" in error
    damaged, whole = (path.read_text() for path in sorted(urns.root.glob("report/corpora/*")))
    assert "holds an excerpt" in damaged
    assert "covers the whole corpus" in whole


def test_every_score_is_defined():
    project = Project(ROOT)
    assert definitions.ANALYSES.keys() == suite.ANALYSES.keys()
    assert definitions.STATISTICS.keys() == next(iter(paper.published_statistics().values())).keys()
    for entry in finding.of_project(project):
        defined = {*definitions.SUCCESS, *project.systems[entry.system].display.scores, "update"}
        curves = (entry.path / "curves.csv").read_text().partition("\n")[0].split(",")
        scores = [n.removesuffix("_scrambled").removesuffix("_chance") for n in entry.scores()]
        assert {*scores, *curves} <= defined, entry.name


def test_the_fidelity_page_finds_the_papers_trends(tmp_path):
    project, published = Project(ROOT), paper.published_statistics()
    entries = [
        Entry(tmp_path, name).with_record(record_of(project.job(name), published[name]))
        for name in project.matching(["nav-to-center"])
    ]
    plots = {plot["title"]: plot for plot in fidelity.content(entries)[0]["plots"]}
    for setting, tau in (("temperature", 0.64), ("lexicon_size", 0.60)):
        ours, theirs = plots[f"1-gram Entropy against {setting}"]["series"]
        assert theirs["name"] == f"published (tau {tau:.2f})"
        assert ours["y"] == pytest.approx(theirs["y"])
