package magics

import "context"

// applyTimings brings the database in line with the setting, after either has changed.
func (in *Interpreter) applyTimings(ctx context.Context) error {
	db := in.DB()
	if db.Timings() == in.settings.timings {
		return nil
	}
	db.SetTimings(in.settings.timings)
	// Threads finish in any order, which decides the order of groups and the last digits of a sum of floats.
	// Only scaup run can save the same bytes twice, so only there is that worth the speed.
	switch {
	case in.options.Notebook == "":
		return nil
	case in.settings.timings:
		return db.Exec(ctx, "RESET threads")
	default:
		return db.Exec(ctx, "SET threads = 1")
	}
}
