// A service with production's addresses in its code. The first argument names its database, with
// which it is correct, or one of the recipes in gateway.go. It must run only inside idemsim's private network.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	_ "github.com/go-sql-driver/mysql"
	"github.com/segmentio/kafka-go"
	"go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/mongo"
	"go.mongodb.org/mongo-driver/mongo/options"
)

// A booking writes the order to the ledger, unless it is there already.
type booking func(ctx context.Context, order string) error

func onMySQL() (booking, error) {
	db, err := sql.Open("mysql", "pay:secret@tcp(db.internal:3306)/shop?tls=true&readTimeout=10s")
	return func(ctx context.Context, order string) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		claim, err := tx.ExecContext(ctx, "INSERT IGNORE INTO handled VALUES (?)", order)
		if err != nil {
			return err
		}
		if rows, err := claim.RowsAffected(); err != nil || rows == 0 {
			return err
		}
		if _, err := tx.ExecContext(ctx, "INSERT INTO ledger VALUES (?)", order); err != nil {
			return err
		}
		return tx.Commit()
	}, err
}

func onMongoDB() (booking, error) {
	address := options.Client().ApplyURI("mongodb://mongo.internal:27017/?replicaSet=rs0")
	client, err := mongo.Connect(context.Background(), address)
	return func(ctx context.Context, order string) error {
		number, err := strconv.Atoi(order)
		if err != nil {
			return err
		}
		session, err := client.StartSession()
		if err != nil {
			return err
		}
		defer session.EndSession(ctx)
		shop := client.Database("shop")
		_, err = session.WithTransaction(ctx, func(tx mongo.SessionContext) (any, error) {
			if _, err := shop.Collection("handled").InsertOne(tx, bson.M{"_id": order}); err != nil {
				return nil, err
			}
			return shop.Collection("ledger").InsertOne(tx, bson.M{"order": number})
		})
		if mongo.IsDuplicateKeyError(err) {
			return nil
		}
		return err
	}, err
}

func handle(book booking, order string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if err := book(ctx, order); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, "PUT", "https://crm.example/orders/"+order, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the CRM answered %s", response.Status)
	}
	return nil
}

func main() {
	process, isARecipe := recipes[os.Args[1]]
	if !isARecipe {
		book, err := map[string]func() (booking, error){"mysql": onMySQL, "mongodb": onMongoDB}[os.Args[1]]()
		if err != nil {
			log.Fatal(err)
		}
		process = func(order string) error { return handle(book, order) }
	}
	running, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers: []string{"kafka.internal:29092"}, GroupID: "payments", Topic: "orders",
		SessionTimeout: 6 * time.Second, HeartbeatInterval: 500 * time.Millisecond, MaxWait: time.Second,
	})
	defer reader.Close()
	// This writer does not have the broker create its topic.
	greeter := kafka.Writer{Addr: kafka.TCP("kafka.internal:29092"), Topic: "instances", BatchSize: 1, MaxAttempts: 1}
	if err := greeter.WriteMessages(running, kafka.Message{Value: []byte("started")}); err != nil {
		log.Fatal(err)
	}
	for running.Err() == nil {
		record, err := reader.FetchMessage(running)
		if err != nil {
			continue
		}
		var event struct {
			Order string `json:"order_id"`
		}
		for isValid := json.Unmarshal(record.Value, &event) == nil; isValid; {
			if err = process(event.Order); err == nil {
				break
			}
			log.Print(err)
			time.Sleep(200 * time.Millisecond)
		}
		if err := reader.CommitMessages(running, record); err != nil {
			log.Print(err)
		}
	}
}
