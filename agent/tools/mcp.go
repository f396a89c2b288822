package tools

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"scaup/agent"
	"scaup/agent/tools/internal/mcpclient"
	"scaup/display"
	"scaup/internal/llm/client"
	"scaup/internal/profile"
)

// mcpServers is the source of the tools of the profile's MCP servers.
type mcpServers struct {
	// started is keyed by the names of the profile and the server.
	started map[[2]string]*mcpclient.Server
}

func (m *mcpServers) Tools(ctx context.Context, t *agent.Turn) (tools []agent.Tool, problems []error) {
	for _, name := range slices.Sorted(maps.Keys(t.Profile.MCP)) {
		server, err := m.server(t.Profile, name)
		var listed []mcp.Tool
		if err == nil {
			listed, err = server.Tools(ctx)
		}
		if err != nil {
			problems = append(problems, err)
		}
		for _, tool := range listed {
			tools = append(tools, mcpTool(server, tool))
		}
	}
	return tools, problems
}

// server replaces one whose settings have changed.
func (m *mcpServers) server(p *profile.Profile, name string) (*mcpclient.Server, error) {
	config, err := mcpConfig(p, name)
	if err != nil {
		return nil, fmt.Errorf("the MCP server %s: %w", name, err)
	}
	key := [2]string{p.Name, name}
	if old := m.started[key]; old != nil {
		if reflect.DeepEqual(old.Config, config) {
			return old, nil
		}
		old.Close()
	}
	m.started[key] = &mcpclient.Server{Config: config}
	return m.started[key], nil
}

func mcpConfig(p *profile.Profile, name string) (mcpclient.Config, error) {
	s := p.MCP[name]
	env, envErr := p.Config.Expand(s.Env)
	headers, headerErr := p.Config.Expand(s.Headers)
	return mcpclient.Config{
		Name: name, Command: s.Command, Dir: p.Config.Home, URL: s.URL, Env: env, Headers: headers,
		Secrets: p.Config.Secrets(s.Env, s.Headers),
		Timeout: time.Duration(s.TimeoutSeconds * float64(time.Second)), StartupTimeout: time.Duration(s.StartupTimeoutSeconds * float64(time.Second)),
	}, errors.Join(envErr, headerErr)
}

// Close stops all at once, since each may take a good part of the time that Jupyter allows.
func (m *mcpServers) Close() error {
	var closing sync.WaitGroup
	for _, server := range m.started {
		closing.Go(server.Close)
	}
	closing.Wait()
	return nil
}

// mcpTool asks by default, whatever the server says of itself.
func mcpTool(server *mcpclient.Server, tool mcp.Tool) agent.Tool {
	schema, _ := json.Marshal(tool.InputSchema)
	return agent.Tool{
		Name: client.PlainName(server.Config.Name + "__" + tool.Name), Description: tool.Description,
		Source: "mcp " + server.Config.Name, Default: agent.Ask, Parallel: true,
		Handler: agent.Raw(schema, func(ctx context.Context, t *agent.Turn, args json.RawMessage) (agent.Result, error) {
			reply, err := server.Call(ctx, tool.Name, args)
			if err != nil {
				return agent.Result{}, err
			}
			result := fromMCP(reply)
			if reply.IsError {
				return agent.Result{}, errors.New(result.Text)
			}
			for _, image := range result.Images {
				t.Out.Show(display.Image(image.MIME, image.Data, "An image from "+tool.Name))
			}
			return result, nil
		}),
	}
}

var modelImageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func fromMCP(reply *mcp.CallToolResult) agent.Result {
	var result agent.Result
	var texts []string
	for _, content := range reply.Content {
		if image, ok := imageOf(content); ok {
			result.Images = append(result.Images, image)
		} else {
			texts = append(texts, textOf(content))
		}
	}
	// A server should repeat a structured result as text, but need not.
	if reply.StructuredContent != nil && !slices.ContainsFunc(texts, isStructured) {
		structured, _ := json.Marshal(reply.StructuredContent)
		if len(reply.RawStructuredContent) > 0 {
			structured = reply.RawStructuredContent
		}
		texts = append(texts, string(structured))
	}
	result.Text = cmp.Or(strings.Join(texts, "\n"), "It returned no text.")
	return result
}

// isStructured is false for a bare number, which is valid JSON but may well be only a summary.
func isStructured(text string) bool {
	return strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && json.Valid([]byte(text))
}

// imageOf takes the type from the bytes, since vendors refuse an image that is not what its label says.
func imageOf(content mcp.Content) (agent.Image, bool) {
	var encoded string
	switch c := content.(type) {
	case mcp.ImageContent:
		encoded = c.Data
	case mcp.EmbeddedResource:
		blob, _ := c.Resource.(mcp.BlobResourceContents)
		encoded = blob.Blob
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	image := agent.Image{MIME: http.DetectContentType(data), Data: data}
	return image, err == nil && slices.Contains(modelImageTypes, image.MIME)
}

func textOf(content mcp.Content) string {
	switch c := content.(type) {
	case mcp.TextContent:
		return c.Text
	case mcp.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("A link to %s (%s). %s", c.URI, c.Name, c.Description))
	case mcp.EmbeddedResource:
		if resource, ok := c.Resource.(mcp.TextResourceContents); ok {
			return resource.Text
		}
	}
	return "[Content that is neither text nor a common image was left out.]"
}
