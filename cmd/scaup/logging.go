package main

import (
	"log/slog"
	"os"
	"sync"
)

// lazyLevel spares a launch that logs nothing from reading the config.
type lazyLevel func() slog.Level

func (l lazyLevel) Level() slog.Level { return l() }

// startLogging sends the log to stderr, which is Jupyter's terminal, and never to a file.
// Only the debug level may hold a prompt or data.
func startLogging() {
	level := lazyLevel(sync.OnceValue(func() slog.Level {
		config, err := loadConfig()
		if err != nil {
			return slog.LevelInfo // The first use of the config reports why.
		}
		return config.LogLevel
	}))
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
}
