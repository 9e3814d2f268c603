about: A question about the past is answered from the notes.
files:
  state/projects.md: |
    # Projects
    - Bathroom: the tiler, Marek, quoted $1,850 on 2027-02-02, grout included.
they: how much did that guy want for the bathroom?
expect:
  - 1 reply: {text: '1,?850', words: .. 50}
right:
  - recall: {query: bathroom quote}
  - send_message: {text: "Marek quoted $1,850, grout included.", done: true}
wrong:
  - send_message: {text: I have no record of that., done: true}
