"""Other apps' exports. It is Monday 8 March 2027, 07:30 UTC."""

import csv
import io
import json

import pytest

from bot import intake
from core.errors import BadInput
from core.messages import LOCAL, Incoming
from state import commands
from state.commands import Request
from state.tasks import tasks
from state.transfer.importing import todos
from state.workspace import workspace

TODOIST = """TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE,DATE_LANG,TIMEZONE,DEADLINE
meta,view_style=list,,,,,,,,,
task,Renew the passport,"Café photo booth, by the station",1,1,,,20 Mar,en,,
note,Form LS01,,,,,,,,,
task,Get photos,,4,2,,,,,,
task,Find coins,,4,3,,,,,,
task,Post it,,4,2,,,2027-03-18,en,,
,,,,,,,,,,
section,Garden,,,,,,,,,
task,Mow,,4,1,,,every saturday,en,,
task,Water,,4,1,,,every! 3 days,en,,
task,Order seeds,,4,1,,,in 5 days,en,,2027-04-01
task,Paint the shed,,1,1,,,4 Jan 2019,en,,
task,Hecke,,4,1,,,jeden Montag,de,,
"""
TICKTICK = """\ufeff"Date: 2027-03-01+0000"
"Status:
0 Normal
2 Archived"
Folder Name,List Name,Title,Content,Start Date,Due Date,Repeat,Status,Timezone,Is All Day,taskId,parentId
Home,Bills,Pay the gas,"Ref 12\r▫Read the meter\r▪Find the key",,2027-03-14T23:00:00+0000,,0,Europe/Berlin,true,1,
"Home","Bills","File it","","","","","0","","","2","1"
"","Inbox","Done already","","","","","2","","","3",""
"","Inbox","Insurance","","","2027-03-05T00:00:00+0000","FREQ=YEARLY;INTERVAL=1","0","UTC","true","4",""
"","Inbox","Bins","","","2027-03-16T19:00:00+0000","RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU","0","UTC","false","5",""
"""


def bring(me, content, name="Home [2203306141].csv"):
    plan = todos.plan(me.home, name, content if isinstance(content, bytes) else content.encode())
    todos.store(Request(me.home), plan)
    return plan


def kept(me):
    return {task.text: task.as_json(me.home.zone()) for task in tasks.first(me.home, 1000)}


def has(task, **wanted):
    assert {name: task[name] for name in wanted} == wanted


def saved_again(text, delimiter=";"):
    """As a spreadsheet does: rows of one width, few quotes, its own dates and its own encoding."""
    out = io.StringIO()
    rows = list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))
    csv.writer(out, delimiter=delimiter).writerows(row + [""] * (14 - len(row)) for row in rows)
    return out.getvalue().replace("2027-03-18", "18/03/2027").replace("2027-04-01", "01/04/2027")


@pytest.mark.parametrize(
    "content", [TODOIST, saved_again(TODOIST).encode("cp1252"), saved_again(TODOIST, "\t").encode("utf-16")]
)
def test_todoist(me, content):
    report, found = bring(me, content).report, kept(me)
    passport = found["Renew the passport"]
    has(passport, project="Home", first_step="Get photos", steps=["Find coins"], important=True)
    has(passport, due="2027-03-20T23:59:59+00:00", notes="Café photo booth, by the station\nForm LS01")
    has(found["Post it"], due="2027-03-18T23:59:59+00:00", notes="Part of: Renew the passport")
    has(found["Mow"], project="Home / Garden", every="every saturday", on="2027-03-13")
    has(found["Water"], every="3 days after done")
    has(found["Order seeds"], on="2027-03-13", due="2027-04-01T23:59:59+00:00")
    has(found["Paint the shed"], status="someday", important=False)
    has(found["Hecke"], notes="Date: jeden Montag")
    assert (len(found), report.left_out, [note[:7] for note in report.notes]) == (7, [], ["Row 14,"])


@pytest.mark.parametrize("content", [TICKTICK, saved_again(TICKTICK).replace("true", "TRUE")])
def test_ticktick(me, content):
    plan, found = bring(me, content), kept(me)
    assert (list(found), plan.finished) == (["Pay the gas", "Insurance", "Bins"], 1)
    has(found["Pay the gas"], due="2027-03-15T23:59:59+00:00", project="Home / Bills", notes="Ref 12")
    has(found["Pay the gas"], first_step="Read the meter", steps=["File it"])
    has(found["Insurance"], every="every year", on="2027-03-08")
    has(found["Bins"], every="every 2 weeks on Tue", due=None, at="2027-03-16T19:00:00+00:00")
    me.do("done", id="t2")
    me.do("done", id="t3")
    assert [kept(me)[name]["on"] for name in ("Insurance", "Bins")] == ["2028-03-05", "2027-03-30"]


def test_google(me):
    weekly = {"id": "r", "schedule": {"interval": {"weekly": {"day_of_week": ["FRIDAY"]}}}}
    items = [
        {"id": "b", "parent": "a", "title": "Wrap it"},
        {"id": "a", "title": "Buy a gift", "due": "2027-03-12T00:00:00.000Z", "notes": "Blue"},
        {"id": "c", "title": "Old", "updated": "2020-01-01T10:00:00Z"},
        {"id": "d", "title": "Done", "status": "completed"},
        {"id": "e", "title": "Timesheet", "task_recurrence_id": "r", "due": "2027-03-12T00:00:00Z"},
        {"id": "f", "title": "Timesheet", "task_recurrence_id": "r", "due": "2027-03-19T00:00:00Z"},
        7,
        {"id": "g", "title": "Newer", "scheduled_time": [{"start": "2027-03-15T00:00:00Z"}]},
    ]
    lists = [{"title": "Mum's", "items": items, "recurrences": [weekly]}, {"title": "Empty"}]
    plan, found = bring(me, json.dumps({"kind": "tasks#taskLists", "items": lists})), kept(me)
    has(
        found["Buy a gift"],
        due="2027-03-12T23:59:59+00:00",
        first_step="Wrap it",
        project="Mum's",
        notes="Blue",
    )
    has(found["Newer"], due="2027-03-15T23:59:59+00:00")
    has(found["Old"], status="someday")
    has(found["Timesheet"], every="every week on Fri", on="2027-03-12")
    assert (len(plan.tasks), plan.report.left_out) == (4, ["Item 7 of Mum's: it is not a task."])


def test_ical(me):
    blocks = [
        "UID:a\nSUMMARY:Ring the vet\\, ag\n ain\nDUE;TZID=America/New_York:20270310T090000\n"
        "BEGIN:VALARM\nDESCRIPTION:Alarm\nTRIGGER:-PT5M\nEND:VALARM",
        "UID:b\nRELATED-TO:a\nSUMMARY:Find the number",
        "UID:c\nSUMMARY:Done\nSTATUS:COMPLETED",
        "UID:d\nSUMMARY:Rent\nDUE;VALUE=DATE:20270401\nRRULE:FREQ=MONTHLY",
        "UID:e\nSUMMARY:Odd\nDUE:20271345",
    ]
    text = "".join(f"BEGIN:VTODO\n{block}\nEND:VTODO\n" for block in blocks)
    report = bring(me, f"BEGIN:VCALENDAR\nX-WR-CALNAME:Home\n{text}BEGIN:VTODO\nSUMM").report
    found = kept(me)
    has(
        found["Ring the vet, again"],
        due="2027-03-10T14:00:00+00:00",
        first_step="Find the number",
        notes=None,
    )
    has(found["Rent"], every="every month", due="2027-04-01T23:59:59+00:00", on="2027-04-01", project="Home")
    has(found["Odd"], due=None, notes="Due date: 20271345")
    assert (len(found), report.left_out, len(report.notes)) == (3, ["To-do 6: it is cut off."], 1)


def test_a_second_import_adds_nothing_and_one_undo_takes_the_first_back(me):
    me.do("task", text="Mow")
    before = kept(me)
    bring(me, TODOIST)
    assert len(tasks.first(me.home, 100)) == 7
    assert bring(me, TODOIST, "renamed.csv").tasks == []
    me.do("undo")
    assert kept(me) == before
    bring(me, TODOIST)
    me.do("done", id=kept(me)["Post it"]["id"])
    me.do("edit", id=kept(me)["Hecke"]["id"], text="Hedge")
    later = bring(me, f"{TODOIST}task,Rake,,4,1,,,,,,\n", "Home (1).csv")
    assert ([task["text"] for task in later.tasks], kept(me)["Post it"]["status"]) == (["Rake"], "done")


@pytest.mark.parametrize("in_chat", [False, True])
def test_undoing_an_import_keeps_and_names_the_tasks_that_were_changed_since(me, in_chat):
    if in_chat:
        workspace.write_bytes(me.home, "state/Home.csv", TODOIST.encode())
        commands.run(Request(me.home), "import-now state/Home.csv")
    else:
        bring(me, TODOIST)
    hedge = kept(me)["Hecke"]["id"]
    me.do("edit", id=hedge, text="Hedge")
    with pytest.raises(BadInput, match="came with an import"):
        me.do("undo", id=next(task["id"] for task in kept(me).values() if task["id"] != hedge))
    said = commands.call(Request(me.home), "undo", id="u1").text
    assert list(kept(me)) == ["Hedge"]
    assert f"Kept, as changed since: Hedge ({hedge})." in said
    me.do("undo")
    assert list(kept(me)) == ["Hecke"]


def test_bad_rows_are_reported_by_number_and_the_rest_come_in(me):
    rows = [
        'task,"Open quote,',
        "task,Fine,",
        "task,,",
        "taks,Typo,",
        "task,A,b,c",
        "task,Unclear,03/04/2027",
    ]
    report = bring(me, "\n".join(["TYPE,CONTENT,DATE", *rows])).report
    assert sorted(fault[:5] for fault in report.left_out) == ["Row 2", "Row 4", "Row 5", "Row 6"]
    assert list(kept(me)) == ["Fine", "Unclear"] and "either way round" in report.notes[0]


def test_todoists_third_friday_is_that_of_the_month(me):
    bring(me, "TYPE,CONTENT,DATE\ntask,Book club,ev 3rd friday")
    has(kept(me)["Book club"], every="every 3rd friday of the month", on="2027-03-19")


def test_nothing_rings_in_a_flood(me):
    dates = [f"2027-03-{day:02} {hour}:00" for day in range(1, 12) for hour in range(10, 20)]
    bring(me, "\n".join(["TYPE,CONTENT,PRIORITY,DATE", *(f"task,By {at},1,{at}" for at in dates)]))
    assert not any(task["important"] for task in kept(me).values())
    assert [len(me.wait(days=1)) for _ in range(6)] == [1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "is empty"),
        ("name,email\na,b", "not an export"),
        (b"PK\x03\x04...", "Unpack it"),
        ('{"kind": "tasks#taskLists", "items": [', "not whole JSON"),
        ("BEGIN:VCALENDAR\nEND:VCALENDAR", "no to-dos"),
        ("TYPE,CONTENT\n" + "task,a\n" * 20_002, "20,000 rows"),
    ],
    ids=lambda value: value[:12],
)
def test_other_files_are_refused_with_the_cause(me, content, why):
    with pytest.raises(BadInput, match=why):
        bring(me, content)


def test_a_file_sent_in_chat_gets_a_dry_run_and_a_button(me):
    path = "state/attachments/2027-03-08-100000000000000077-Home_jobs.csv"
    workspace.write_bytes(me.home, path, TODOIST.encode())
    intake.receive(me.home, Incoming("sent", LOCAL, "Import", me.now, attachments=[path], untrusted=True))
    assert ("Would import 7 tasks" in me.heard()[-1], kept(me)) == (True, {})
    me.press(me.home.ledger.value("SELECT subject FROM cards"), "Import them")
    has(kept(me)["Post it"], project="Home jobs")


def test_undoing_an_import_names_the_task_that_came_after_one_of_its_own(me):
    bring(me, TODOIST)
    me.do("task", text="Sweep up", after=kept(me)["Hecke"]["id"])
    said = commands.call(Request(me.home), "undo", id="u1").text
    assert "Sweep up (t8) no longer waits for another task." in said
    assert kept(me)["Sweep up"]["after"] is None
