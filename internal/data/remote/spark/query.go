package spark

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/data/remote"
)

// Query takes two steps, as Spark's own clients do. The first runs a command, once, or only analyses a query.
// The second reads what the first returned.
func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	relation, err := e.command(ctx, q)
	if err != nil {
		return nil, err
	}
	x := e.execute(ctx, readRelation(relation, q.Limit))
	// Spark sends at least one batch, if only for its schema.
	if err := x.nextStream(); err != nil || x.batches == nil {
		x.close()
		return nil, cmp.Or(err, errNoResult)
	}
	return remote.NewReader(x.batches.Schema(), x.nextBatch, x.close), nil
}

func (e *engine) command(ctx context.Context, q remote.Query) (relation message, err error) {
	x := e.execute(ctx, runCommand(q))
	defer x.close()
	for !x.ended {
		response, err := x.receive()
		if err != nil {
			return nil, err
		}
		if result := response.commandResult(); result != nil {
			relation = result
		}
	}
	if relation == nil {
		return nil, errNoResult
	}
	return relation, nil
}

var errNoResult = errors.New("the server ended the call without a result")

// nextStream waits for the next response with rows. At the end it leaves batches nil.
func (x *execution) nextStream() error {
	if x.batches != nil {
		x.batches.Release()
		x.batches = nil
	}
	for !x.ended {
		response, err := x.receive()
		if err != nil {
			return err
		}
		if data := response.arrowBatch(); data != nil {
			x.batches, err = ipc.NewReader(bytes.NewReader(data))
			return err
		}
	}
	return nil
}

func (x *execution) nextBatch() (arrow.RecordBatch, error) {
	for x.batches != nil {
		if x.batches.Next() {
			batch := x.batches.RecordBatch()
			batch.Retain()
			return batch, nil
		}
		if err := errors.Join(x.batches.Err(), x.nextStream()); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
