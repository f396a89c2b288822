package lineage

// node is an object in the tree that json_serialize_sql gives. What is missing reads as empty.
type node map[string]any

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) texts(key string) []string {
	list, _ := n[key].([]any)
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i], _ = item.(string)
	}
	return texts
}

func (n node) child(key string) node {
	child, _ := n[key].(map[string]any)
	return child
}

func (n node) children(key string) []node { return nodes(n[key]) }

func nodes(value any) []node {
	list, _ := value.([]any)
	all := make([]node, len(list))
	for i, item := range list {
		all[i], _ = item.(map[string]any)
	}
	return all
}
