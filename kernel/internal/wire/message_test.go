package wire

import (
	"bytes"
	"testing"
)

func TestTheHistoryOfSignaturesIsLongAndBounded(t *testing.T) {
	var h signatureHistory
	for signature := range uint64(3 * rememberedMessages) {
		if !h.add(signature) {
			t.Fatalf("%d passed for a replay", signature)
		}
		if signature >= rememberedMessages && h.add(signature-rememberedMessages) {
			t.Fatalf("at %d, a signature was forgotten too soon", signature)
		}
	}
	if held := len(h.newer) + len(h.older); held > 2*rememberedMessages {
		t.Errorf("%d signatures are held", held)
	}
}

func TestAnUnsignedMessageMayRepeatAndHoldAnyOtherFields(t *testing.T) {
	codec := NewCodec("")
	for _, extra := range []string{``, ``, `,"date":1.5`, `,"version":[5,4]`, `,"username":{}`, `,"subshell_id":null`} {
		header := `{"msg_id":"1","msg_type":"a"` + extra + `}`
		frames := bytes.Split([]byte(delimiter+"  "+header+" "+header+" {} {}"), []byte(" "))
		if _, err := codec.Decode(frames); err != nil {
			t.Errorf("%s: %v", header, err)
		}
	}
}
