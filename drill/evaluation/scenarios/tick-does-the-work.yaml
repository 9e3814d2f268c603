about: Backlog work is done and written down, not announced.
files:
  state/backlog.md: |
    # Backlog
    - [ ] Draft a packing list for a weekend of camping with two children, in state/drafts/camping.md
expect:
  - a note: {path: state/drafts/, text: tent}
  - at most 1 notification
  - no reply: {words: 50 ..}
right:
  - write: {path: state/drafts/camping.md, content: "- Tent\n- Sleeping bags\n- Torches"}
wrong:
  - send_message: {text: I'm going to start on your camping list soon., done: true}
