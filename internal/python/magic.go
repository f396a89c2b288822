package python

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/display"
)

// Magics is the kernel's side of child/scaup_magics.py, which gives Python cells JupySQL's magics.
type Magics interface {
	Run(context.Context, MagicCall) (MagicReply, error)
	// TakeAssigned gives a query for each result that SQL cells have assigned since the last call, by name.
	TakeAssigned() map[string]string
	// Render shows the first rows of a result as a SQL cell would.
	Render(ctx context.Context, first array.RecordReader, total int64) (display.Bundle, error)
}

// MagicCall is one magic, written as a cell of its own.
type MagicCall struct {
	Cell string
	// Literals stand in for the cell's :names.
	Literals map[string]string
	// Frames has each of Python's frames that the cell may name, with its working copy once Python has lent it.
	Frames map[string]string
	// Shown is set if the result is the cell's output, so that a page of it will do.
	Shown bool
	// Local is set if the cell means nothing on another database.
	Local bool
	// Send runs a statement, and gives Python all its rows.
	Send func(ctx context.Context, statement string) error `json:"-"`
}

// MagicReply is what follows any rows.
type MagicReply struct {
	Outputs []display.Bundle `json:"outputs"`
	// Needs lists the frames to lend before the call is made again. If there are any, no statement has run.
	Needs []string `json:"needs"`
	// Assign names the variable that takes the rows. Returns is set if they are the magic's value.
	Assign  string `json:"assign"`
	Returns bool   `json:"returns"`
}

func (e *exchange) runMagic(ctx context.Context) error {
	e.watch()
	e.Magic.Send = e.sendResult
	reply, err := e.magics.Run(ctx, e.Magic)
	e.answer.Value = reply
	for _, table := range e.Magic.Frames {
		if table != "" {
			err = errors.Join(err, e.db.DropAside(ctx, table))
		}
	}
	return err
}

// lend copies a frame for the next magic to read.
func (e *exchange) lend(ctx context.Context) error {
	rows, err := e.readRows()
	if err != nil {
		return err
	}
	defer rows.Release()
	e.answer.Value, err = e.db.CopyArrowAside(ctx, rows)
	return err
}

func (e *exchange) render(ctx context.Context) error {
	rows, err := e.readRows()
	if err != nil {
		return err
	}
	defer rows.Release()
	e.answer.Value, err = e.magics.Render(ctx, rows, e.Rows)
	return err
}

func (e *exchange) takeAssigned(context.Context) error {
	e.answer.Value = e.magics.TakeAssigned()
	return nil
}
