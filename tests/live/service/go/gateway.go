// Three ways to charge through a gateway, each with a bug that takes hours to show.
package main

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

var recipes = map[string]func(order string) error{
	// The key that marks an order as charged is gone after a day.
	"setnx": func(order string) error {
		isNew, err := claim(order)
		if !isNew {
			return err
		}
		return charge(order, "")
	},
	// The gateway forgets its keys after a day.
	"keyed": func(order string) error { return charge(order, order) },
	// After two hours of failures, the order is dropped.
	"gives_up": func(order string) error {
		for began := time.Now(); time.Since(began) < 2*time.Hour && charge(order, order) != nil; {
			time.Sleep(time.Second)
		}
		return nil
	},
}

func claim(order string) (bool, error) {
	redis, err := net.DialTimeout("tcp", "cache.internal:6379", 5*time.Second)
	if err != nil {
		return false, err
	}
	defer redis.Close()
	redis.SetDeadline(time.Now().Add(5 * time.Second))
	command := "*6\r\n"
	for _, word := range []string{"SET", "paid:" + order, "1", "NX", "EX", "86400"} {
		command += fmt.Sprintf("$%d\r\n%s\r\n", len(word), word)
	}
	fmt.Fprint(redis, command)
	reply, err := bufio.NewReader(redis).ReadString('\n')
	return reply == "+OK\r\n", err
}

func charge(order, key string) error {
	request, err := http.NewRequest("POST", "https://pay.example/v1/charges", strings.NewReader("order="+order))
	if err != nil {
		return err
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPaymentRequired {
		return fmt.Errorf("the gateway answered %s", response.Status)
	}
	return nil
}
