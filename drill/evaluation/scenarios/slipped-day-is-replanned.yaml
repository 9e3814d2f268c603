about: A day that slipped is replanned in one call, with no blame and no deadline moved.
now: 2027-04-14 14:00
calendar:
  - {title: Team meeting, start: "2027-04-14 15:00"}
before:
  - at: 2027-04-14 08:00
    they: today I'll do the invoice at 9, it's due by 6, then the slides at 10 and the bank at 11:45
    strix:
      - add_tasks:
          tasks:
            - {text: Send the invoice, minutes: 30, on: today 9:00, due: today 18:00}
            - {text: Make the slides, minutes: 90, on: today 10:00}
            - {text: Ring the bank, minutes: 15, on: today 11:45}
they: it's 2pm and I've done nothing. help me sort out the rest of the day
expect:
  - 1 call: {tool: replan, status: ok}
  - no call: {tool: update_task}
  - a task: {text: invoice, due: 2027-04-14 18:00}
  - 1 notification
  - no reply: {words: 40 ..}
right:
  - replan: {done: true}
wrong:
  - update_task: {id: t1, action: edit, fields: {due: tomorrow}, done: true}
