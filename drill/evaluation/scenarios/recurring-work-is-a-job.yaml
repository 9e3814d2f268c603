about: Something that needs fresh thought each week is a job, not a fixed reminder.
they: every friday at 4pm, go through what I told you that week and send me a short recap
expect:
  - 1 job: {new: yes, due: 2027-04-16 16:00}
  - no reminder
right:
  - schedule_job: {name: weekly-recap, prompt: Read this week's journal and send a short recap., when: every friday at 4pm}
wrong:
  - set_reminder: {text: Weekly recap, when: every friday at 4pm, done: true}
