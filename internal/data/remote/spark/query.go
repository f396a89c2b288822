package spark

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"

	"scaup/internal/data/remote"
)

// Query takes two steps, as Spark's own clients do. The first runs a command, once, or only analyses a query.
// The second reads what the first returned.
func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	relation, err := e.command(ctx, q)
	if err != nil {
		return nil, err
	}
	x, err := e.execute(ctx, e.request().readRelation(relation, q.Limit))
	if err != nil {
		return nil, err
	}
	// Spark sends at least one batch, if only for its schema.
	if err := x.nextStream(); err != nil || x.batches == nil {
		x.close()
		return nil, cmp.Or(err, errNoResult)
	}
	return remote.NewReader(x.batches.Schema(), x.nextBatch, x.close), nil
}

func (e *engine) command(ctx context.Context, q remote.Query) (relation message, err error) {
	x, err := e.execute(ctx, e.request().runCommand(q))
	if err != nil {
		return nil, err
	}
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

// execution is one ExecutePlan call.
type execution struct {
	stream  grpc.ClientStream
	batches *ipc.Reader
	// ended is set once the server has ended the call.
	ended bool
	close func()
}

func (e *engine) execute(ctx context.Context, request message) (*execution, error) {
	streaming, cancel := context.WithCancel(e.authorize(ctx))
	x := &execution{}
	x.close = func() {
		cancel()
		// Dropping the call does not reliably stop the job.
		if !x.ended {
			_ = e.farewell(ctx, "Interrupt", e.request().interruptAll())
		}
	}
	var err error
	x.stream, err = e.conn.NewStream(streaming, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		cancel()
		return nil, plainError(err)
	}
	// If sending fails, receiving gives the reason.
	_, _ = x.stream.SendMsg(request), x.stream.CloseSend()
	return x, nil
}

func (x *execution) receive() (response message, err error) {
	err = x.stream.RecvMsg(&response)
	if x.ended = errors.Is(err, io.EOF); x.ended {
		return nil, nil
	}
	return response, plainError(err)
}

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
