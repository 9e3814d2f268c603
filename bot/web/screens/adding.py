"""The forms of Lists that make a new thing. Their fields are the arguments of a command."""

from bot.web import web_commands
from bot.web.views import view

for path, command in {
    "/lists": "remind",
    "/lists/tasks": "task",
    "/lists/trackers": "track",
    "/lists/events": "event",
    "/lists/jobs": "job",
}.items():
    view("POST", path)(lambda visit, command=command: web_commands.submit(visit, command))
