// Package claims checks a model's prose against the query results that it saw.
//
// A text is first given its cited values, then cut into passages: sentences, headings and table rows. In each,
// names and periods say which rows are meant, each figure is bound to a cell or to arithmetic on cells, and each
// direction, rank and comparison becomes a condition in the formula language. A condition that fails now is a
// doubt. One that holds is what a frozen report tests again, and a passage with a word that none of this accounts
// for is not Understood, so that the report marks it once its data has changed.
//
// The two uses err in opposite ways. A doubt is raised only where the sentence is plain enough to be sure of it,
// and a passage is understood only where every word is known.
//
// The words that the package uses:
//
//   - A figure is a number as the text writes it, and a claim is a figure with what its sentence says of it.
//   - A name is a label or a period in the text. It picks rows.
//   - A candidate is a cell, or a calculation on cells, that gives a figure. Its agreement scores how well the words
//     fit its row and column. The figure is bound to the best one, its match.
//   - A figure with no match is unchecked if the results allow it, and otherwise untraced, which is a doubt.
package claims
