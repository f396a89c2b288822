package spark

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"scaup/internal/data/remote"
)

// Spark Connect's Go client keeps its generated messages internal, buffers whole results and cannot interrupt.
// The few messages needed are written here by field number, from base.proto, commands.proto, relations.proto
// and expressions.proto, in which a number never changes its meaning.

// message is an encoded protocol buffer.
type message []byte

func (m message) with(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) withText(field protowire.Number, value string) message {
	return m.with(field, []byte(value))
}

func (m message) withNumber(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

// get follows a path of fields. It returns nil if one is missing or the message is malformed.
func (m message) get(path ...protowire.Number) message {
	if len(path) == 0 {
		return m
	}
	for len(m) > 0 {
		field, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			return nil
		}
		if field == path[0] && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(m[protowire.SizeTag(field):])
			return message(value).get(path[1:]...)
		}
		m = m[length:]
	}
	return nil
}

// request starts any request: session_id, user_context.user_id.
func request(session, user string) message {
	return message{}.withText(1, session).with(2, message{}.withText(1, user))
}

// askVersion ends an AnalyzePlanRequest: spark_version.
func (m message) askVersion() message { return m.with(10, nil) }

// interruptAll ends an InterruptRequest: interrupt_type ALL.
func (m message) interruptAll() message { return m.withNumber(4, 1) }

// runCommand ends an ExecutePlanRequest: plan.command.sql_command{sql, named_arguments}.
func (m message) runCommand(q remote.Query) message {
	command := message{}.withText(1, q.SQL)
	for i, arg := range q.Args {
		command = command.with(4, message{}.withText(1, parameterName(i)).with(2, literal(arg)))
	}
	return m.with(3, message{}.with(2, message{}.with(5, command)))
}

// readRelation ends an ExecutePlanRequest: plan.root, inside limit{input, limit} unless that is 0.
func (m message) readRelation(relation message, limit int) message {
	if limit > 0 {
		relation = message{}.with(8, message{}.with(1, relation).withNumber(2, uint64(limit)))
	}
	return m.with(3, message{}.with(1, relation))
}

// literal is an Expression: literal.boolean, integer, long or string. LIMIT takes only an integer.
func literal(arg any) message {
	var value message
	switch v := arg.(type) {
	case bool:
		value = value.withNumber(3, protowire.EncodeBool(v))
	case int64:
		field := protowire.Number(7)
		if int64(int32(v)) == v {
			field = 6
		}
		value = value.withNumber(field, uint64(v))
	default:
		value = value.withText(13, fmt.Sprint(v))
	}
	return message{}.with(1, value)
}

// commandResult reads an ExecutePlanResponse: sql_command_result.relation.
func (m message) commandResult() message { return m.get(5, 1) }

// arrowBatch reads an ExecutePlanResponse: arrow_batch.data, a whole IPC stream.
func (m message) arrowBatch() []byte { return m.get(2, 2) }

// codec hands gRPC the messages as they are.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) ([]byte, error) {
	m, _ := v.(message)
	return m, nil
}

func (codec) Unmarshal(data []byte, v any) error {
	if m, ok := v.(*message); ok {
		*m = data
	}
	return nil
}
