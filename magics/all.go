package magics

// allMagics is the one list of magics, in the order of %help.
func allMagics() []*Magic {
	return []*Magic{
		&sqlLine,
		&sqlCell,
		&loadMagic,
		&exportMagic,
		&tablesMagic,
		&describeMagic,
		&connectMagic,
		&formatMagic,
		&chartMagic,
		&reportMagic,
		&checkMagic,
		&staleMagic,
		&inputMagic,
		&runMagic,

		&agentMagic,
		&freezeMagic,
		&modelMagic,
		&profileMagic,
		&toolsMagic,
		&skillsMagic,
		&rulesMagic,
		&contextMagic,

		&sessionMagic,
		&memoryMagic,
		&findingsMagic,
		&attachMagic,
		&objectsMagic,
		&filesMagic,

		&pythonMagic,
		&pipMagic,
		&shMagic,
		&config,
		&help,
	}
}
