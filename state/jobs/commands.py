"""Setting and removing jobs, and starting and stopping work."""

from typing import Annotated

from core.errors import BadInput
from core.text import one_line
from core.when import parse
from state.changes import undo
from state.commands import Arg, Reply, Request, call, command
from state.jobs import jobs, work
from state.runs import runs

Name = Annotated[str, Arg("The job's name")]


@command("job")
def job(
    request: Request,
    name: Name,
    *,
    when: Annotated[str, Arg('Once or repeatedly, such as "every friday at 4pm"')] = "",
    prompt: Annotated[str, Arg("What the agent is to do then")] = "",
) -> Reply:
    """Have the agent woken with a prompt at set times, or change the time or prompt of a job that is there."""
    home, run, earlier = request.home, request.origin.run, jobs.lookup(request.home, name)
    known = None if when.strip() and prompt.strip() else jobs.get(home, name)
    due = parse(when, request.at, home.zone()) if when.strip() or not known else known.carried_on()
    prompt = prompt or (known.prompt if known else "")
    # A new time does not make the model's prompt the owner's own, whose addresses need no approval.
    if not run and earlier and earlier.prompt == prompt.strip():
        run = earlier.run
    said = jobs.schedule(home, name, prompt, due, asked=request.origin.asked, run=run)
    if earlier and earlier.status == "open" and not known:
        said += f" It replaces the job of that name ({earlier.when.phrase}: {one_line(earlier.prompt, 60)})."
    return Reply(said, about=jobs.get(home, name).subject)


@command("start-work")
def start_work(request: Request, goal: Annotated[str, Arg("What to find out, draft or compare")]) -> Reply:
    """Have the agent work on something now, in the background, and report once."""
    home = request.home
    is_next = bool(work.under_way(home))
    started = work.start(home, goal, request.channel, request.origin.run)
    said = "Waiting for the work before it" if is_next else "Working on it"
    text = f"{said}: {started.goal} ({started.name}). I will send you one report."
    return Reply(text, (started.name,), about=started.name)


@command("stop", ids="j", final=True)
def stop(request: Request, id: Annotated[str, Arg("Such as j2")]) -> Reply:
    """Stop one piece of work."""
    job = jobs.by_id(request.home, id)
    if not (found := work.of_job(request.home, job)):
        raise BadInput(f"The job {job.name} runs at set times.", hint=f"`drop j{job.id}` removes it.")
    return Reply(work.stop(request.home, found))


@command("retry", ids="j", words=r"retry (?P<id>j[0-9]+)", final=True)
def retry(request: Request, id: Annotated[str, Arg("Such as j2")]) -> Reply:
    """Carry one piece of work on from where it stopped."""
    job = jobs.by_id(request.home, id)
    if not (found := work.of_job(request.home, job)):
        raise BadInput(f"The job {job.name} runs at set times, so there is nothing to retry.")
    return call(request, "retry", id=found.run.id)


@command("drop", ids="j")
def drop(request: Request, id: Annotated[str, Arg("Such as j2")]) -> Reply:
    return unschedule(request, jobs.by_id(request.home, id).name)


@command("unschedule")
def unschedule(request: Request, name: Name) -> Reply:
    """Remove a job. Strix will not add it again on its own."""
    home, run = request.home, request.origin.run
    if (found := work.of_job(home, jobs.get(home, name))) and found.is_under_way:
        undo.mark_final(home, said := work.stop(home, found))
        return Reply(said, about=found.name)
    said = jobs.remove(home, name, by_owner=run is None or runs.get(home, run).chatting)
    return Reply(said, about=jobs.get(home, name).subject)
