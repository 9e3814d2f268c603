-- Tasks that repeat, have a time slot, come after another, wait for someone, or are important.
ALTER TABLE tasks ADD COLUMN every TEXT NOT NULL DEFAULT '';       -- how it repeats, in the person's words
ALTER TABLE tasks ADD COLUMN rule TEXT;                            -- a dumped When, if it repeats by the calendar
ALTER TABLE tasks ADD COLUMN after_done TEXT;                      -- a dumped Duration, if it repeats from completion
ALTER TABLE tasks ADD COLUMN round_at REAL;                        -- when this round of a repeat begins
ALTER TABLE tasks ADD COLUMN rounds INTEGER NOT NULL DEFAULT 0;    -- how many rounds are over
ALTER TABLE tasks ADD COLUMN done_at REAL;                         -- when a round was last done
ALTER TABLE tasks ADD COLUMN steps_done TEXT NOT NULL DEFAULT '';  -- in this round, a line each
ALTER TABLE tasks ADD COLUMN slot REAL;
ALTER TABLE tasks ADD COLUMN slot_end REAL;
ALTER TABLE tasks ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;    -- the person chose the slot, and not replan
ALTER TABLE tasks ADD COLUMN after_task INTEGER;                   -- the task that comes before it
ALTER TABLE tasks ADD COLUMN after_round INTEGER NOT NULL DEFAULT 0;  -- the round of that task that it waits for
ALTER TABLE tasks ADD COLUMN waiting TEXT NOT NULL DEFAULT '';     -- for whom
ALTER TABLE tasks ADD COLUMN chase_at REAL;                        -- when it comes back to be chased
ALTER TABLE tasks ADD COLUMN chased INTEGER NOT NULL DEFAULT 0;    -- that has been said
ALTER TABLE tasks ADD COLUMN important INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_after ON tasks (after_task) WHERE after_task IS NOT NULL;
CREATE INDEX tasks_chase ON tasks (chase_at) WHERE status = 'open' AND chase_at IS NOT NULL AND NOT chased;
