// Package wire carries signed Jupyter messages over ZeroMQ. It knows nothing of what they mean.
package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
)

// ProtocolVersion is the version of the Jupyter messaging protocol that headers declare.
const ProtocolVersion = "5.4"

const (
	delimiter = "<IDS|MSG>"
	// A signature covers the header, the parent header, the metadata and the content.
	signedFrames = 4
)

// Message is a received message whose signature is good.
type Message struct {
	// Route holds the frames before the delimiter, which a reply repeats.
	Route [][]byte
	ID    string
	Type  string
	// Header is kept as sent, to become the parent header of replies.
	Header   json.RawMessage
	Parent   json.RawMessage
	ParentID string
	Metadata json.RawMessage
	Content  json.RawMessage
	Buffers  [][]byte
}

// Outgoing is a message to be sent.
type Outgoing struct {
	Route [][]byte
	Type  string
	// As is the header of another message, whose id and session this one takes.
	As       json.RawMessage
	Parent   json.RawMessage
	Metadata json.RawMessage
	Content  any
	Buffers  [][]byte
}

// headerFields is all that is read of a header, so that no other field can cost a client its message.
type headerFields struct {
	ID      string `json:"msg_id"`
	Type    string `json:"msg_type"`
	Session string `json:"session"`
}

type header struct {
	headerFields
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Codec turns messages into frames and back.
type Codec struct {
	key     []byte
	session string
	seen    *signatureHistory
}

// NewCodec signs with HMAC-SHA256. An empty key turns signing off, as the protocol says.
func NewCodec(key string) Codec {
	return Codec{key: []byte(key), session: uuid.NewString(), seen: &signatureHistory{}}
}

// Decode checks a message's signature, and only then parses it. It accepts a signature once.
func (c Codec) Decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+2+signedFrames {
		return nil, errors.New("not a Jupyter message")
	}
	signature, body := frames[at+1], frames[at+2:]
	digest := c.digest(body[:signedFrames])
	if digest != nil && !hmac.Equal(signature, hex.AppendEncode(nil, digest)) {
		return nil, errors.New("wrong signature")
	}
	var own, parent headerFields
	if err := errors.Join(json.Unmarshal(body[0], &own), json.Unmarshal(body[1], &parent)); err != nil {
		return nil, fmt.Errorf("malformed header: %w", err)
	}
	if own.Type == "" {
		return nil, errors.New("the header has no msg_type")
	}
	// Anyone can take signed messages from iopub, and could crowd out the history by sending them back.
	if own.Session == c.session || (digest != nil && !c.seen.add(binary.BigEndian.Uint64(digest))) {
		return nil, errors.New("a replay of an earlier message")
	}
	return &Message{
		Route: frames[:at], ID: own.ID, Type: own.Type, Header: body[0], Parent: body[1], ParentID: parent.ID,
		Metadata: body[2], Content: body[3], Buffers: body[signedFrames:],
	}, nil
}

// Encode gives a message its id and signs it. It fails only on content that JSON cannot hold.
func (c Codec) Encode(d Outgoing) (id string, frames [][]byte, err error) {
	fields := headerFields{ID: uuid.NewString(), Session: c.session}
	if d.As != nil {
		if err := json.Unmarshal(d.As, &fields); err != nil {
			return "", nil, fmt.Errorf("encode %s: %w", d.Type, err)
		}
	}
	id, fields.Type = fields.ID, d.Type
	head, headErr := marshal(header{
		headerFields: fields, Username: "kernel",
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version: ProtocolVersion,
	})
	content, contentErr := marshal(d.Content)
	if err := errors.Join(headErr, contentErr); err != nil {
		return "", nil, fmt.Errorf("encode %s: %w", d.Type, err)
	}
	empty := []byte("{}")
	if d.Parent == nil {
		d.Parent = empty
	}
	if d.Metadata == nil {
		d.Metadata = empty
	}
	body := [][]byte{head, d.Parent, d.Metadata, content}
	return id, slices.Concat(d.Route, [][]byte{[]byte(delimiter), hex.AppendEncode(nil, c.digest(body))}, body, d.Buffers), nil
}

// digest is nil if signing is off.
func (c Codec) digest(frames [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, c.key)
	for _, frame := range frames {
		mac.Write(frame)
	}
	return mac.Sum(nil)
}

// marshal leaves <, > and & alone: outputs are mostly HTML, and escapes would double their size.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
