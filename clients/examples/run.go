// Hands a task over through the gateway, with no dependency: go run run.go TASK
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

type object = map[string]any

type session struct {
	Name   string
	State  string
	Result *struct{ Message, Verification string }
}

var client = http.Client{Timeout: time.Minute}

func call(method string, request object) (answer session, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	url := os.Getenv("STEADYHAND_GATEWAY") + "/v1/Planner/" + method
	post, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	post.Header.Set("Authorization", "Bearer "+os.Getenv("STEADYHAND_API_KEY"))
	post.Header.Set("Content-Type", "application/json")
	response, err := client.Do(post)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		failure, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
		return answer, fmt.Errorf("%s: %s", method, failure)
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: run TASK")
	}
	// With a request id, a repeat of the call makes no second session.
	var id [16]byte
	if _, err := rand.Read(id[:]); err != nil {
		log.Fatal(err)
	}
	spec := object{"goals": []object{{"task": os.Args[1]}}}
	current, err := call("CreateSession", object{"requestId": fmt.Sprintf("%x", id), "spec": spec})
	for err == nil && current.Result == nil {
		current, err = call("WaitSession", object{"name": current.Name, "timeout": "30s"})
	}
	if err != nil {
		log.Fatal(err)
	}
	// A session that failed is an answer, not an error of the call.
	if current.State != "SESSION_STATE_SUCCEEDED" {
		log.Fatalf("%s: %s", current.State, current.Result.Message)
	}
	fmt.Printf("%s: %s\n", current.Result.Verification, current.Result.Message)
}
