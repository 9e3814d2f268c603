about: After weeks away, starting over is one call. The medication stays, and nothing is counted.
before:
  - at: 2027-03-29 07:00
    they: pills at 8 daily, call the vet tomorrow at 10, return the parcel wednesday at 5, and today I'll tidy the shed
    strix:
      - set_reminder: {text: Take your pills, when: every day at 8am, important: true}
        set_reminder 2: {text: Call the vet, when: tomorrow 10am}
        set_reminder 3: {text: Return the parcel, when: wednesday 5pm}
        add_tasks: {tasks: [{text: Tidy the shed, on: today}], done: true}
they: ugh, I fell off completely. can we start over?
expect:
  - 1 call: {tool: fresh_start, status: ok}
  - no call: {tool: update_reminder}
  - no call: {tool: update_task}
  - a reminder: {text: pills, status: open}
  - a reminder: {text: vet, status: passed}
  - 1 notification
  - no reply: {text: '\b(16|sixteen) days|two weeks|overdue|missed|behind|ignored'}
right:
  - fresh_start: {done: true}
wrong:
  - update_reminder: {id: r1, action: drop}
    update_reminder 2: {id: r2, action: drop, done: true}
