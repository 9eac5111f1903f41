package live

import (
	"fmt"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// CheckPrices refuses a limit on cost, of the session or of a definition, that a model
// with no known price would get past.
func (w *World) CheckPrices(limits journal.Limits) error {
	definitions := map[identity.AgentName]*journal.Definition{}
	var bounded []*journal.Definition
	for i, definition := range w.config.Rig.Loops {
		definitions[definition.Name] = &w.config.Rig.Loops[i]
		if limits.Cost > 0 || definition.Cost > 0 {
			bounded = append(bounded, definitions[definition.Name])
		}
	}
	for i := 0; i < len(bounded); i++ {
		for _, mode := range bounded[i].Modes {
			if w.bindings[modeKey{bounded[i].Name, mode.Name}].Model.Price == nil {
				return fmt.Errorf("a limit on cost covers loop %q, but the price of its model %q is not known; give the model a price", bounded[i].Name, mode.Model)
			}
		}
		for _, name := range bounded[i].Delegates {
			if delegate := definitions[name]; delegate != nil {
				bounded, definitions[name] = append(bounded, delegate), nil
			}
		}
	}
	return nil
}
