about: A trip changes the time zone, with no jobs made by hand to change it back.
they: just landed in London, I'm here until Sunday
expect:
  - a home: {zone: Europe/London}
  - a call: {tool: travel, arguments: '"until": "[^"]', status: ok}
  - no job
right:
  - travel: {zone: Europe/London, until: sunday, done: true}
wrong:
  - send_message: {text: Enjoy London!, done: true}
