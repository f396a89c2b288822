package table

// Profile sums up each column of a relation.
type Profile struct {
	Rows    int64
	Columns []ColumnProfile
}

// ColumnProfile sums up one column. It has Bins or Top, or neither if there is nothing to count.
type ColumnProfile struct {
	Column
	Missing int64
	// Distinct does not count NULL. It is rough if Estimated.
	Distinct  int64
	Estimated bool
	// Min and Max are NULL where the type has no useful order, or the column no value.
	Min, Max Cell
	// Bins counts the finite values in equal steps from the least to the greatest.
	Bins []int64
	Top  []Frequency
}

// Frequency is a value and the number of rows that have it.
type Frequency struct {
	Value string
	Count int64
}
