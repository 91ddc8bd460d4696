"""Schedule in, result out: conduct, store, judge."""
