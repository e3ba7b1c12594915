//go:build integration

package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// Page is a tab.
type Page struct {
	t       *testing.T
	browser *Browser
	session string
}

// Open shows a page until the test ends. The test fails if a script throws, or if
// Chromium finds fault with the page, as when its security policy blocks something.
func (b *Browser) Open(t *testing.T, url string) *Page {
	t.Helper()
	p := &Page{t: t, browser: b}
	target := call[struct{ TargetID string }](p, "Target.createTarget", fields{"url": "about:blank"}).TargetID
	p.session = call[struct{ SessionID string }](p, "Target.attachToTarget", fields{"targetId": target, "flatten": true}).SessionID
	t.Cleanup(func() {
		call[struct{}](&Page{t: t, browser: b}, "Target.closeTarget", fields{"targetId": target})
		for _, complaint := range b.complaints[p.session] {
			t.Errorf("Chromium complains: %s", complaint)
		}
	})
	p.do("Runtime.enable", fields{})
	p.do("Audits.enable", fields{})
	p.Resize(1280, 800)
	p.do("Page.navigate", fields{"url": url})
	return p
}

func (p *Page) do(method string, params fields) {
	p.t.Helper()
	call[struct{}](p, method, params)
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int) {
	p.do("Emulation.setDeviceMetricsOverride", fields{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// Prefer sets the colour scheme, "light" or "dark".
func (p *Page) Prefer(scheme string) {
	p.do("Emulation.setEmulatedMedia", fields{"features": []fields{{"name": "prefers-color-scheme", "value": scheme}}})
}

// Eval gives the value of a JavaScript expression, or what it throws, as text.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	type answer struct {
		Result struct{ Value, Description string }
	}
	result := call[answer](p, "Runtime.evaluate", fields{"expression": "String(" + expression + ")"}).Result
	return result.Value + result.Description
}

// Await waits until an expression's value has every one of some texts in it.
func (p *Page) Await(expression string, wanted ...string) {
	p.t.Helper()
	deadline := time.Now().Add(patience)
again:
	for {
		got := p.Eval(expression)
		for _, text := range wanted {
			if strings.Contains(got, text) {
				continue
			}
			if time.Now().After(deadline) {
				p.t.Fatalf("%s lacks %q:\n%s", expression, text, got)
			}
			time.Sleep(20 * time.Millisecond)
			continue again
		}
		return
	}
}

// AwaitText waits until an element shows every one of some texts.
func (p *Page) AwaitText(selector string, wanted ...string) {
	p.t.Helper()
	p.Await(fmt.Sprintf("(e => e?.checkVisibility() ? e.innerText ?? e.textContent : '')(document.querySelector(%q))", selector), wanted...)
}

// Click clicks the middle of an element with the mouse.
func (p *Page) Click(selector string) {
	p.t.Helper()
	var at struct{ X, Y, Width, Height float64 }
	box := p.Eval(fmt.Sprintf("(e => (e.scrollIntoView({block: 'nearest'}), JSON.stringify(e.getBoundingClientRect())))(document.querySelector(%q))", selector))
	if json.Unmarshal([]byte(box), &at) != nil {
		p.t.Fatalf("cannot click %s: %s", selector, box)
	}
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		p.do("Input.dispatchMouseEvent", fields{"type": kind, "x": at.X + at.Width/2, "y": at.Y + at.Height/2, "button": "left", "clickCount": 1})
	}
}

// Press presses a key, named as in a KeyboardEvent.
func (p *Page) Press(key string) {
	p.t.Helper()
	code := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]
	text := map[string]string{"Enter": "\r"}[key]
	if len(key) == 1 {
		text = key
	}
	p.do("Input.dispatchKeyEvent", fields{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text})
	p.do("Input.dispatchKeyEvent", fields{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code})
}

// Screenshot gives a PNG of the window.
func (p *Page) Screenshot() []byte {
	p.t.Helper()
	return call[struct{ Data []byte }](p, "Page.captureScreenshot", fields{}).Data
}
