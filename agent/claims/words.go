package claims

import (
	"slices"
	"strings"

	"scaup/internal/text/lazy"
)

// wordSet is a list of words, which costs nothing until it is searched.
type wordSet string

func (s wordSet) has(word string) bool {
	for rest := string(s); word != ""; {
		at := strings.Index(rest, word)
		if at < 0 {
			break
		}
		end := at + len(word)
		if (at == 0 || rest[at-1] == ' ') && (end == len(rest) || rest[end] == ' ') {
			return true
		}
		_, rest, _ = strings.Cut(rest[at:], " ")
	}
	return false
}

// The English that sentences are checked in.
const (
	rises wordSet = "rose rise rises rising risen up grew grow grows grown growing growth increase increased increases increasing " +
		"gain gained gains climbed climbs jump jumped surged recovered rebounded"
	falls wordSet = "fell fall falls fallen falling down drop dropped drops decline declined declines declining decrease decreased " +
		"shrank shrunk dip dipped slipped slid plunged lost loss"
	above  wordSet = "higher more above greater larger bigger longer exceeds exceeded outsold outsells"
	below  wordSet = "lower less fewer below smaller shorter cheaper"
	better wordSet = "better ahead beat beats outperformed outperforms improved improvement"
	worse  wordSet = "worse behind trails trailed lags lagged worsened"

	highest wordSet = "highest largest biggest greatest most longest busiest peak peaked peaks"
	lowest  wordSet = "lowest smallest least fewest shortest cheapest quietest bottomed"
	best    wordSet = "best strongest top leads led leader leading"
	worst   wordSet = "worst weakest bottom"
	// After one of these, a name is what the subject is compared with.
	baselines wordSet = "than versus vs against compared from since over after behind above below ahead beat beats trails trailed outsold followed on"
	// With one of these near it, a superlative or a direction may be of only some rows, or be denied.
	qualifiers wordSet = "among amongst outside excluding except besides apart since after before until one two three four five next " +
		"not no never t nor near nearly almost close if would could may might other others these those still only joint tied"
	// With one of these, a sentence depends on which period is the latest.
	presentTime wordSet = "now current currently today latest last recent recently ago far date"

	// neutral words state nothing about data, whatever values stand between them.
	neutral wordSet = "a an the this that it its they their we our you your s is are was were be been has have had there here which who " +
		"of in on at for to by with from per as into across during between within out and or also then respectively " +
		"about around roughly approximately overall total totals totalled totaled totaling totalling altogether together combined " +
		"sold sell sells made make makes brought bring brings earned earns generated generates came comes stood stands " +
		"reached averaged averages averaging recorded contributed contributes accounts accounted account accounting represents representing " +
		"took takes spent placed saw ran runs covers contains holds shows found average mean median sum count number share rate value amount " +
		"data table rows records sales revenue orders units customers year month week day period quarter region market category segment " +
		"performer performing seller selling versus vs compared against while followed percent point points minute minutes hour hours days weeks months years"
	pronouns wordSet = "it its they their"
	english  wordSet = "the is were of and with are at sold from than had by"
)

var (
	words     = lazy.Regexp(`\pL+`)
	camelHump = lazy.Regexp(`(\p{Ll})(\p{Lu})`)
	synonyms  = map[string]string{
		"avg": "averag", "mean": "averag", "qty": "quantity", "rev": "revenu", "amt": "amount", "sold": "sal", "spent": "spend",
		"minimum": "min", "maximum": "max", "grew": "growth", "yr": "year",
	}
)

// stem reduces a lower-case word to what its forms share.
func stem(word string) string {
	if known, ok := synonyms[word]; ok {
		return known
	}
	const shortest = 3
	if root, ok := strings.CutSuffix(word, "ies"); ok && len(root) >= shortest {
		return root + "y"
	}
	for _, suffix := range []string{"lations", "lation", "led", "ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= shortest {
			return root
		}
	}
	return word
}

// filler words of a column's name do not tell it from another.
const filler wordSet = "of the in to by per a n num cnt count star pct percent pts pp total round sum and is"

// nameWords returns the stems of the telling words in a column's name or a label.
func nameWords(name string) []string {
	var stems []string
	for _, word := range words().FindAllString(strings.ToLower(camelHump().ReplaceAllString(name, "$1 $2")), -1) {
		if len(word) > 1 && !filler.has(word) && !slices.Contains(stems, stem(word)) {
			stems = append(stems, stem(word))
		}
	}
	return stems
}

// isEnglish takes a text for English unless it has a sentence's worth of words and none of the commonest English ones.
func isEnglish(wording string) bool {
	const fewWords = 5
	all := words().FindAllString(wording, -1)
	return len(all) <= fewWords && !strings.ContainsFunc(wording, func(r rune) bool { return r > 0x2fff }) ||
		slices.ContainsFunc(all, func(w string) bool { return english.has(strings.ToLower(w)) })
}
