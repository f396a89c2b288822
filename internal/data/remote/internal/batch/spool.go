package batch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// spooled holds rows, in memory up to maxBytes and in a file from there on. A row is its size, and then each
// value after its size plus one, or 0 for NULL.
type spooled struct {
	file    *os.File
	pending []byte
	in      *bufio.Reader
	bytes   []byte
	row     [][]byte
}

// spool shows every value to its column's inferrer, closes rows, and returns the same rows again.
func spool(ctx context.Context, columns []Column, rows Rows) (Rows, error) {
	defer rows.Close()
	s := &spooled{row: make([][]byte, len(columns))}
	if err := s.fill(ctx, columns, rows); err != nil {
		s.Close()
		return nil, err
	}
	var all io.Reader = bytes.NewReader(s.pending)
	if s.file != nil {
		all = io.MultiReader(io.NewSectionReader(s.file, 0, 1<<62), all)
	}
	s.in = bufio.NewReaderSize(all, 64<<10)
	return s, nil
}

func (s *spooled) fill(ctx context.Context, columns []Column, rows Rows) error {
	for {
		row, err := rows.Next()
		if row == nil || err != nil {
			return err
		}
		s.bytes = s.bytes[:0]
		for i, value := range row[:min(len(row), len(columns))] {
			if value == nil {
				s.bytes = append(s.bytes, 0)
				continue
			}
			if inferrer := columns[i].Inferrer; inferrer != nil {
				inferrer.Observe(value)
			}
			s.bytes = append(binary.AppendUvarint(s.bytes, uint64(len(value))+1), value...)
		}
		s.pending = append(binary.AppendUvarint(s.pending, uint64(len(s.bytes))), s.bytes...)
		if len(s.pending) < maxBytes {
			continue
		}
		if err := s.flush(); err != nil {
			return fmt.Errorf("the result could not be held in a temporary file: %w. Free some space, or set TMPDIR", err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (s *spooled) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "scaup-rows-"); err != nil {
			return err
		}
		// Without a name, the file goes when it is closed or the process is killed.
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.pending)
	s.pending = s.pending[:0]
	return err
}

func (s *spooled) Next() ([][]byte, error) {
	size, err := binary.ReadUvarint(s.in)
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.bytes = slices.Grow(s.bytes[:0], int(size))[:size]
	if _, err := io.ReadFull(s.in, s.bytes); err != nil {
		return nil, err
	}
	rest := s.bytes
	for i := range s.row {
		length, width := binary.Uvarint(rest)
		if s.row[i], rest = nil, rest[width:]; length > 0 {
			s.row[i], rest = rest[:length-1], rest[length-1:]
		}
	}
	return s.row, nil
}

func (s *spooled) Close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}
