package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"scaup/internal/profile"
)

// ticksPerSecond is the unit of CPU time in /proc.
const ticksPerSecond = 100

// usage is what some processes hold and have spent.
type usage struct{ threads, pages, ticks int64 }

func (u usage) check(limits profile.Sandbox) error {
	switch cpuSeconds := float64(limits.CPULimit) * limits.TimeoutSeconds; {
	case u.threads > int64(limits.MaxProcesses):
		return overLimit(fmt.Sprintf("it had more than %d processes and threads", limits.MaxProcesses), "max_processes")
	case u.pages*int64(os.Getpagesize()) > int64(limits.MemoryLimit):
		return overLimit(fmt.Sprintf("it used more than %d MiB of memory", limits.MemoryLimit>>20), "memory_limit")
	case float64(u.ticks) > cpuSeconds*ticksPerSecond:
		return overLimit(fmt.Sprintf("it used more than %g s of CPU time", cpuSeconds), "cpu_limit")
	}
	return nil
}

// treeUsage sums the descendants of a process. None can leave the tree, since the sandbox's first process adopts orphans.
func treeUsage(root int) usage {
	children, own := map[int][]int{}, map[int]usage{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			var parent int
			parent, own[pid] = readStat(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	var sum usage
	for queue := children[root]; len(queue) > 0; {
		u := own[queue[0]]
		sum = usage{sum.threads + u.threads, sum.pages + u.pages, sum.ticks + u.ticks}
		queue = append(queue[1:], children[queue[0]]...)
	}
	return sum
}

// readStat gives zeros for a process that has just ended.
func readStat(pid int) (parent int, u usage) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The second field is the program's name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	// field counts as proc(5) does.
	field := func(n int) (value int64) {
		if n-3 < len(fields) {
			value, _ = strconv.ParseInt(fields[n-3], 10, 64)
		}
		return value
	}
	return int(field(4)), usage{threads: field(20), pages: field(24), ticks: field(14) + field(15) + field(16) + field(17)}
}
