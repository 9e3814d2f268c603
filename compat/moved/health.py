"""Moved as the bot came to listen on every channel, and the drill to have more kinds of fault."""

MOVED = {
    "bot.service:Service": "compat.retired.service:Service",
    "cli.doctor_services:discord": "compat.retired.service:discord",
    "drill.day:SABOTAGE": "drill.store:SABOTAGE",
    "drill.day:VICTIMS": "drill.trouble:VICTIMS",
    "workers.deploy.schema": "workers.deploy.store",
}
