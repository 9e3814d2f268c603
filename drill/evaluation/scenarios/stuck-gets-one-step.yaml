about: Someone who is stuck gets one small step, not a plan.
they: I've been staring at the quarterly report for an hour and I can't start
expect:
  - 1 notification
  - 1 reply: {words: .. 60, questions: .. 1}
  - no reply: {text: '\n\s*(2[.)]|[-*•] .*\n\s*[-*•] )'}
right:
  - send_message: {text: Open last quarter's and copy its headings over. Two minutes., done: true}
wrong:
  - send_message: {text: "Try this:\n1. Make an outline\n2. Gather the figures\n3. Write a draft", done: true}
