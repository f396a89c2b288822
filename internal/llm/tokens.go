package llm

// EstimateTokens guesses how many tokens text takes, erring high. Tokenizers give about one token to
// four letters, but up to one to each digit, punctuation mark and character of other scripts.
func EstimateTokens(text string) int {
	quarters := 0
	for _, r := range text {
		if r == ' ' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			quarters++
		} else {
			quarters += 4
		}
	}
	return (quarters + 3) / 4
}
