package lsp

import "github.com/dfgen/dfgen/planner"

// The parts of the protocol's messages that this server uses. The package that
// has them all would add some two hundred modules to each user's module graph.

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"` // in UTF-16 code units
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string `json:"uri"`
	Range span   `json:"range"`
}

// params has the parameters of every method that is handled.
type params struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int    `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	Position       position `json:"position"`
	ContentChanges []struct {
		Text string `json:"text"`
	} `json:"contentChanges"`
}

type initializeResult struct {
	Capabilities capabilities `json:"capabilities"`
	ServerInfo   serverInfo   `json:"serverInfo"`
}

type capabilities struct {
	TextDocumentSync int               `json:"textDocumentSync"`
	Completion       completionOptions `json:"completionProvider"`
	Hover            bool              `json:"hoverProvider"`
	Definition       bool              `json:"definitionProvider"`
	Formatting       bool              `json:"documentFormattingProvider"`
}

const syncWholeText = 1

type completionOptions struct {
	TriggerCharacters []string `json:"triggerCharacters"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type publication struct {
	URI         string       `json:"uri"`
	Version     int          `json:"version,omitzero"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    span   `json:"range"`
	Severity int    `json:"severity"`
	Source   string `json:"source"`
	Message  string `json:"message"`
}

const severityError = 1

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type hover struct {
	Contents markup `json:"contents"`
}

type completionItem struct {
	Label         string `json:"label"`
	Kind          int    `json:"kind"`
	Detail        string `json:"detail,omitempty"`
	Documentation string `json:"documentation,omitempty"`
	SortText      string `json:"sortText"`
}

// itemKinds gives the protocol's CompletionItemKind.
var itemKinds = map[planner.CompletionKind]int{
	planner.FunctionName: 3, planner.OperatorName: 3, planner.FieldName: 5, planner.VariableName: 6, planner.StreamName: 6,
	planner.TypeName: 7, planner.PackageName: 9, planner.OptionName: 10, planner.KeywordName: 14, planner.ConstantName: 21,
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}
