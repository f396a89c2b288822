package postgres

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/data/remote/internal/batch"
)

// An array's binary form is its number of dimensions, a flag and its items' type, then each dimension's
// length and lower bound, and then each item after its size, which is -1 for NULL.
const (
	arrayHeaderBytes = 12
	dimensionBytes   = 8
	maxDimensions    = 6
)

// arrayInferrer finds how deep a column's lists are, since int[] may hold arrays of any dimension.
type arrayInferrer struct {
	item  batch.Column
	depth int
}

// arrayReader walks one array.
type arrayReader struct {
	dimensions, items []byte
}

func readArray(v []byte) (r arrayReader, err error) {
	if len(v) < arrayHeaderBytes {
		return r, errMalformed
	}
	end := arrayHeaderBytes + dimensionBytes*int(int32At(v))
	if end < arrayHeaderBytes || end > len(v) || int32At(v) > maxDimensions {
		return r, errMalformed
	}
	return arrayReader{dimensions: v[arrayHeaderBytes:end], items: v[end:]}, nil
}

func (r *arrayReader) nextItem() (item []byte, err error) {
	if len(r.items) < 4 || int(int32At(r.items)) > len(r.items)-4 {
		return nil, errMalformed
	}
	size := int(int32At(r.items))
	if r.items = r.items[4:]; size >= 0 {
		item, r.items = r.items[:size], r.items[size:]
	}
	return item, nil
}

// Observe leaves a malformed array to the decoder.
func (n *arrayInferrer) Observe(value []byte) {
	r, _ := readArray(value)
	n.depth = max(n.depth, len(r.dimensions)/dimensionBytes)
	for n.item.Inferrer != nil {
		item, err := r.nextItem()
		if err != nil {
			return
		}
		if item != nil {
			n.item.Inferrer.Observe(item)
		}
	}
}

func (n *arrayInferrer) Decoder() batch.Decoder {
	item := n.item.Decoder
	if n.item.Inferrer != nil {
		item = n.item.Inferrer.Decoder()
	}
	t := arrow.ListOfField(item.Field("item"))
	for range n.depth - 1 {
		t = arrow.ListOf(t)
	}
	return batch.Decoder{Type: t, Append: func(builder array.Builder, value []byte) error {
		r, err := readArray(value)
		switch {
		case err != nil:
			return err
		case len(r.dimensions) == 0:
			builder.(*array.ListBuilder).Append(true)
			return nil
		case len(r.dimensions) != n.depth*dimensionBytes:
			return errors.New("its arrays differ in their number of dimensions. Wrap the column in to_jsonb()")
		}
		return r.appendTo(builder, r.dimensions, item)
	}}
}

func (r *arrayReader) appendTo(builder array.Builder, dimensions []byte, decoder batch.Decoder) error {
	if len(dimensions) == 0 {
		item, err := r.nextItem()
		if item == nil {
			builder.AppendNull()
			return err
		}
		return decoder.Append(builder, item)
	}
	list := builder.(*array.ListBuilder)
	list.Append(true)
	for range int32At(dimensions) {
		if err := r.appendTo(list.ValueBuilder(), dimensions[dimensionBytes:], decoder); err != nil {
			return err
		}
	}
	return nil
}
