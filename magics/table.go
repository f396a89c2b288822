package magics

// allMagics is the one list of magics, in the order of %help.
func allMagics() []*Magic {
	return []*Magic{
		&sqlLine,
		&sqlCell,

		&sessionMagic,
		&memoryMagic,
		&findingsMagic,
		&attachMagic,
		&objectsMagic,
		&filesMagic,

		&config,
		&help,
	}
}
