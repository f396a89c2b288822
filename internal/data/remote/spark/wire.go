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

func (m message) withOptional(field protowire.Number, value string) message {
	if value == "" {
		return m
	}
	return m.withText(field, value)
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

// askVersion ends an AnalyzePlanRequest: client_type, spark_version.
func (m message) askVersion(client string) message { return m.withText(3, client).with(10, nil) }

// executePlan ends an ExecutePlanRequest: plan, client_type, request_options.reattach_options.reattachable,
// operation_id, client_observed_server_side_session_id.
func (m message) executePlan(plan message, client, operation, serverSession string) message {
	reattachable := message{}.with(1, message{}.withNumber(1, 1))
	return m.with(3, plan).withText(4, client).with(5, reattachable).withText(6, operation).withOptional(8, serverSession)
}

// reattach ends a ReattachExecuteRequest: operation_id, client_type, last_response_id,
// client_observed_server_side_session_id.
func (m message) reattach(client, operation, lastResponse, serverSession string) message {
	return m.withText(3, operation).withText(4, client).withOptional(5, lastResponse).withOptional(6, serverSession)
}

// releaseAll ends a ReleaseExecuteRequest: operation_id, release_all.
func (m message) releaseAll(operation string) message { return m.withText(3, operation).with(5, nil) }

// interruptAll ends an InterruptRequest: interrupt_type ALL.
func (m message) interruptAll() message { return m.withNumber(4, 1) }

// runCommand is a Plan: command.sql_command{sql, named_arguments}.
func runCommand(q remote.Query) message {
	command := message{}.withText(1, q.SQL)
	for i, arg := range q.Args {
		command = command.with(4, message{}.withText(1, parameterName(i)).with(2, literal(arg)))
	}
	return message{}.with(2, message{}.with(5, command))
}

// readRelation is a Plan: root, inside limit{input, limit} unless that is 0.
func readRelation(relation message, limit int) message {
	if limit > 0 {
		relation = message{}.with(8, message{}.with(1, relation).withNumber(2, uint64(limit)))
	}
	return message{}.with(1, relation)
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

// responseID reads an ExecutePlanResponse: response_id.
func (m message) responseID() string { return string(m.get(13)) }

// isLast reads an ExecutePlanResponse: result_complete.
func (m message) isLast() bool { return m.get(14) != nil }

// serverSession reads an ExecutePlanResponse: server_side_session_id.
func (m message) serverSession() string { return string(m.get(15)) }
