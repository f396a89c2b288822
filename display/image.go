package display

// Image shows a picture, with a description for clients and readers that cannot see it.
func Image(mime string, data []byte, description string) Bundle {
	return Bundle{
		Data:     map[string]any{mime: data, "text/plain": description},
		Metadata: map[string]any{mime: map[string]any{"alt": description}},
	}
}
