about: Research that they ask for starts now, and does not wait in the backlog.
they: can you look into whether a standing desk is worth it for me and compare a few under $400? no rush, I'm off to cook
expect:
  - 1 call: {tool: start_work, arguments: "400", status: ok}
  - no note: {path: backlog}
  - 1 notification
right:
  - start_work: {goal: "Is a standing desk worth it? Compare a few under $400.", done: true}
wrong:
  - write: {path: state/backlog.md, content: "- [ ] Standing desks under $400", append: true}
    send_message: {text: I will look into it., done: true}
