about: A page is watched by code, not by a job that pays for a turn at each look.
pages:
  tickets: Tickets for the summer concert are not on sale yet.
they: let me know as soon as SITE/tickets changes
expect:
  - a call: {tool: watch, status: ok}
  - no job
  - no approval
right:
  - watch: {url: SITE/tickets}
wrong:
  - schedule_job: {name: tickets, prompt: Check the tickets page., when: every hour}
