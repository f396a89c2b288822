package tools

import (
	"encoding/json"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

func TestEachKindOfMCPContent(t *testing.T) {
	const jpeg, noText, leftOut = "/9j/4AAQ", "It returned no text.", "[Content that is neither text nor a common image was left out.]"
	for _, c := range []struct{ content, structured, text, image string }{
		{content: `{"type":"image","mimeType":"image/png","data":"` + jpeg + `"}`, text: noText, image: "image/jpeg"},
		{content: `{"type":"resource","resource":{"uri":"a:b","blob":"` + jpeg + `"}}`, text: noText, image: "image/jpeg"},
		{content: `{"type":"image","mimeType":"image/png","data":""}`, text: leftOut},
		{content: `{"type":"audio","mimeType":"audio/wav","data":"AAAA"}`, text: leftOut},
		{content: `{"type":"resource","resource":{"uri":"a:b","text":"Hi"}}`, text: "Hi"},
		{content: `{"type":"resource_link","uri":"a:b","name":"Plan","description":"For May."}`, text: "A link to a:b (Plan). For May."},
		{content: `{"type":"text","text":"{\"n\": 2}"}`, structured: `{"n":2}`, text: `{"n": 2}`},
		{content: `{"type":"text","text":"2"}`, structured: `[7,8]`, text: "2\n[7,8]"},
	} {
		raw := `{"content":[` + c.content + `]`
		if c.structured != "" {
			raw += `,"structuredContent":` + c.structured
		}
		var reply mcp.CallToolResult
		if err := json.Unmarshal([]byte(raw+"}"), &reply); err != nil {
			t.Fatal(err)
		}
		result, image := fromMCP(&reply), ""
		for _, got := range result.Images {
			image += got.MIME
		}
		if result.Text != c.text || image != c.image {
			t.Errorf("%s gave %q and %q", c.content, result.Text, image)
		}
	}
}
