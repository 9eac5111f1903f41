package files

// The records of both kinds of file. They are plain data, so they cost nothing
// at start-up. The records of `expect` and `check` come from package scenario.
var (
	rigRecord = record{"a rig", []key{
		{"primers", namesShape, "The loops that a session starts by itself, and that users talk to."},
		{"limits", limitsShape, "Bounds on the session. One that is left out takes its default."},
		{"models", modelsShape, "Real models by name, for live runs. A loop that names none takes the one called default."},
		{"mcp", serversShape, "MCP servers by name, started in live runs only."},
		{"expose", namesShape, "Files that the file tools may use although they hold credentials, as globs from the workspace."},
		{"loops", loopsShape, "The definitions, by name."},
		schemaKey,
	}}
	limitsRecord = record{"the limits", []key{
		{"depth", ordinalShape, "Levels in the tree, counting the primer's. Default 3."},
		{"quota", ordinalShape, "Children that one parent may ever start. Default 64."},
		{"total", ordinalShape, "Children in the session. Default 256, or quota if that is larger."},
		{"queue", ordinalShape, "Messages that may be queued at one loop. Default 64."},
		{"response_bytes", ordinalShape, "Bytes of a response that a parent is handed. Default 65536."},
		{"steps", ordinalShape, "Model calls by one loop for each user message. Default 200."},
		{"parallel", ordinalShape, "Model calls in flight at once. Default 16."},
		{"tokens", ordinalShape, "Tokens in the session. No limit by default."},
	}}
	modelRecord = record{"a model", []key{
		{"provider", providerShape, "The API that the model speaks."},
		{"model", textShape, "The provider's name for the model."},
		{"base_url", textShape, "The API's http or https address, if not the provider's own."},
		{"api_key_env", textShape, "The name of the environment variable that holds the key. Never the key itself."},
		{"max_tokens", countShape, "The most tokens in one reply."},
		{"temperature", fractionShape, "The sampling temperature."},
		{"reasoning_effort", textShape, "How hard the model thinks, in the provider's words, such as low or high."},
	}}
	serverRecord = record{"an MCP server", []key{
		{"command", namesShape, "The program to start and its arguments, as a list."},
		{"env", envShape, "Variables for the command: a mapping whose values may hold ${NAME}, or a list of names to pass on."},
		{"url", textShape, "The http or https address of a running server."},
		{"headers", textsShape, "HTTP headers for the url. A value may hold ${NAME}."},
	}}
	loopRecord = record{"a loop", []key{
		{"description", textShape, "What a parent's model reads about this loop."},
		{"instructions", textShape, "The system prompt."},
		{"model", textShape, "A key of models."},
		{"tools", toolsShape, "Built-in tools, MCP servers, or single tools as server__tool."},
		{"delegates", namesShape, "The loops that this one may start."},
		{"delegation", delegationShape, "sync_only, the default, allows only a start that waits. managed allows every action."},
		{"authority", authorityShape, "The ceiling for this loop and all below it, for read, write, exec or a server's name."},
		{"tokens", ordinalShape, "A token budget for this loop and all below it."},
		{"modes", modesShape, "Variants that a parent can start the loop in, by name."},
	}}
	modeRecord = record{"a mode", []key{
		{"description", textShape, "What a parent's model reads about this mode."},
		{"instructions", textShape, "Replaces the loop's instructions."},
		{"model", textShape, "Replaces the loop's model."},
		{"tools", toolsShape, "Replaces the loop's tools. An empty list means none."},
	}}

	scenarioRecord = record{"a scenario", []key{
		{"name", textShape, "The scenario's title. The file's name by default."},
		{"description", textShape, "What the scenario shows."},
		{"rig", rigOrPathShape, "The rig, or the path of a rig file relative to this one."},
		{"script", scriptShape, "What the models answer, by a definition's name or a loop's id."},
		{"steps", stepsShape, "What to do and check, in order."},
		{"explore", exploreShape, "What explore may add."},
		{"crashes", ordinalsShape, "The events, by number, after whose commit the run crashes and is restored."},
		schemaKey,
	}}
	exploreRecord = record{`"explore"`, []key{
		{"restarts", countShape, "The most crashes in one run."},
	}}
	entryRecord = record{"a script entry", []key{
		{"say", textShape, "The model's text."},
		{"calls", callsShape, "The tools and actions that the model calls."},
		{"fail", textShape, "The model call fails with this cause."},
		hangKey, afterKey,
		{"tokens", tokensShape, "The tokens that the call uses."},
		{"truncated", flagShape, "The reply was cut short by the model's output limit."},
		{"unordered", flagShape, "The calls do not wait for the writes before them. Exports of format 1 sessions say this."},
		{"repeat", repeatShape, "Use this entry for so many calls in a row."},
		flakyKey, orderKey, lostKey,
	}}
	callRecord = record{"a call", []key{
		{"start", startShape, "Start a child."},
		{"send", sendShape, "Send a child a further message."},
		{"interrupt", childShape, "End the work of a child and all below it."},
		{"stop", childShape, "Close a child and all below it."},
		{"status", childShape, "Ask for the state of one child, or of all."},
		{"tool", textShape, "The name of the tool to call."},
		{"args", argsShape, "The tool's arguments: a mapping, or text that is taken as raw JSON."},
		{"result", textShape, "What the tool returns."},
		{"error", textShape, "The tool fails with this text."},
		hangKey, afterKey,
		{"times", timesShape, "Make so many of this call."},
		flakyKey, orderKey, lostKey,
	}}
	startCallRecord = record{`"start"`, []key{agentKey, modeKey, messageKey, waitKey, timeoutKey}}
	sendCallRecord  = record{`"send"`, []key{childKey, messageKey, waitKey, timeoutKey}}
	childCallRecord = record{"this action", []key{childKey}}

	stepRecord = record{"a step", []key{
		{"submit", submitShape, "Send a user's message to a primer."},
		{"start", startStepShape, "Start a child, as the operator."},
		{"send", sendStepShape, "Send a child a further message, as the operator."},
		{"interrupt", childStepShape, "End the work of a child and all below it, as the operator."},
		{"stop", childStepShape, "Close a child and all below it, as the operator."},
		{"status", childStepShape, "Ask for the state of children, as the operator."},
		{"cancel", textShape, "Interrupt this primer and all below it, as the user."},
		{"approve", answerShape, "Let a tool call that is asking run."},
		{"deny", answerShape, "Refuse a tool call that is asking."},
		{"abandon", ordinalShape, "The caller that waits for this message gives up."},
		{"advance", durationShape, "Move the clock by this much."},
		{"settle", flagShape, "Move the clock until nothing more is scheduled."},
		{"restart", restartShape, "Crash, and restore from the journal."},
		{"shutdown", shutdownShape, "Shut down with this much grace."},
		{"limits", limitsShape, "Change these limits."},
		{"check", checkShape, "Assert on a loop, a message, a tool call or the refusals."},
		{"expect", expectShape, "Assert on this step's outcome."},
	}}
	submitRecord = record{`"submit"`, []key{
		messageKey, {"to", textShape, "The primer. The first by default."}, waitKey,
	}}
	startStepRecord = record{`"start"`, []key{parentKey, agentKey, modeKey, messageKey, waitKey, timeoutKey, backgroundKey}}
	sendStepRecord  = record{`"send"`, []key{parentKey, childKey, messageKey, waitKey, timeoutKey, backgroundKey}}
	childStepRecord = record{"this action", []key{parentKey, childKey}}
	answerRecord    = record{"an answer", []key{
		{"loop", textShape, "The loop whose oldest open approval is answered."},
		{"tool", ordinalShape, "The tool call that is answered, by number."},
		{"reason", textShape, "Why the call is denied. The model reads it."},
	}}
	restartRecord = record{`"restart"`, []key{
		{"down", durationShape, "How long the session stays down."},
		{"limits", limitsShape, "Limits that change as it is restored."},
		{"background", flagShape, "Requests that wait in the background go on waiting."},
	}}
	shutdownRecord = record{`"shutdown"`, []key{
		{"grace", durationShape, "How long accepted work may go on."}, backgroundKey,
	}}
)

// The keys that several records have.
var (
	schemaKey     = key{"$schema", textShape, "Where an editor finds this schema."}
	hangKey       = key{"hang", flagShape, "The call never ends by itself."}
	afterKey      = key{"after", rangeShape, "How long the call takes, or a range such as 1s..10s for explore to draw from."}
	flakyKey      = key{"flaky", flagShape, "Explore may fail the call instead."}
	orderKey      = key{"order", orderShape, "Among things due at the same instant, the lowest goes first."}
	lostKey       = key{"lost", countShape, "How many times the call hangs until a crash before it ends as scripted."}
	parentKey     = key{"parent", textShape, "The loop to act as. The first primer by default."}
	agentKey      = key{"agent", textShape, "The definition to start."}
	modeKey       = key{"mode", textShape, "The mode to start it in."}
	childKey      = key{"child", textShape, "The child: its id, or just the last part, such as worker.1."}
	messageKey    = key{"message", textShape, "The message's text."}
	waitKey       = key{"wait", flagShape, "Wait for the response. True by default."}
	timeoutKey    = key{"timeout", durationShape, "End the message if it has no response this long after it was admitted."}
	backgroundKey = key{"background", flagShape, "Go on to the next step while this one waits."}
)

// shape is the form of a key's value, as the schema's definitions name it.
type shape string

const (
	namesShape      shape = "names"
	limitsShape     shape = "limits"
	modelsShape     shape = "models"
	serversShape    shape = "servers"
	loopsShape      shape = "loops"
	countShape      shape = "count"
	providerShape   shape = "provider"
	textShape       shape = "text"
	fractionShape   shape = "fraction"
	envShape        shape = "env"
	textsShape      shape = "texts"
	toolsShape      shape = "tools"
	delegationShape shape = "delegation"
	authorityShape  shape = "authority"
	modesShape      shape = "modes"
	rigOrPathShape  shape = "rigOrPath"
	scriptShape     shape = "script"
	stepsShape      shape = "steps"
	exploreShape    shape = "explore"
	ordinalsShape   shape = "ordinals"
	callsShape      shape = "calls"
	tokensShape     shape = "tokens"
	flagShape       shape = "flag"
	repeatShape     shape = "repeat"
	startShape      shape = "start"
	sendShape       shape = "send"
	childShape      shape = "child"
	argsShape       shape = "args"
	timesShape      shape = "times"
	submitShape     shape = "submit"
	startStepShape  shape = "startStep"
	sendStepShape   shape = "sendStep"
	childStepShape  shape = "childStep"
	answerShape     shape = "answer"
	ordinalShape    shape = "ordinal"
	durationShape   shape = "duration"
	restartShape    shape = "restart"
	shutdownShape   shape = "shutdown"
	checkShape      shape = "check"
	expectShape     shape = "expect"
	rangeShape      shape = "range"
	orderShape      shape = "order"
)
