package kernel

import "encoding/json"

// Identity tells which of a client's cells an execution is for. JupyterLab and VS Code name their cells; other clients leave ID empty.
type Identity struct {
	ID string `json:"cellId"`
	// Deleted names the cells that were deleted since the client's last execution.
	Deleted []string `json:"deletedCells"`
	// Count is the number that the client shows beside the cell.
	Count int `json:"-"`
}

// Identity tells which cell is running.
func (c *Cell) Identity() Identity {
	identity := Identity{Count: c.count}
	_ = json.Unmarshal(c.request.Metadata, &identity) // The protocol leaves metadata to the client, so any form is allowed.
	return identity
}
