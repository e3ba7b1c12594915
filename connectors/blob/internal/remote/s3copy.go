package remote

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"gocloud.dev/blob"
)

// S3Copy is a copy in two steps, as a multipart upload. The second step makes the object and
// uses the upload up, so it cannot take effect twice. gocloud has no such calls.
type S3Copy struct {
	remote Bucket
	client *s3.Client
	plain  *s3.CopyObjectInput // has the bucket's name, its prefix and its encryption
	to     string
	size   int64
}

// Upload is a copy that waits for its second step.
type Upload struct{ ID, ETag string }

var errOnlyAsking = errors.New("the request was not meant to be sent")

// S3Copy gives nil unless the bucket has the S3 driver. It makes no request.
func (b Bucket) S3Copy(ctx context.Context, to, from string, size int64) *S3Copy {
	c := &S3Copy{remote: b, to: to, size: size}
	if !b.bucket.As(&c.client) {
		return nil
	}
	_ = b.bucket.Copy(ctx, to, from, &blob.CopyOptions{BeforeCopy: func(as func(any) bool) error {
		as(&c.plain)
		return errOnlyAsking
	}})
	if c.plain == nil {
		return nil
	}
	// The driver's name for a source has a plus sign for each space, which some servers take as it stands.
	c.plain.CopySource = new(strings.ReplaceAll(*c.plain.CopySource, "+", "%20"))
	return c
}

// InOneStep makes the object on a server that lacks the two steps.
func (c *S3Copy) InOneStep(ctx context.Context) error {
	return c.remote.persist(ctx, "writing", c.to, c.size, func(ctx context.Context) error {
		done, err := c.client.CopyObject(ctx, c.plain)
		if err == nil && (done.CopyObjectResult == nil || done.CopyObjectResult.ETag == nil) {
			return errIncomplete
		}
		return err
	})
}

// Begin takes the first step, which no reader sees.
func (c *S3Copy) Begin(ctx context.Context, metadata map[string]string) (upload Upload, err error) {
	err = c.remote.persist(ctx, "writing", c.to, c.size, func(ctx context.Context) error {
		begun, err := c.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
			Bucket: c.plain.Bucket, Key: c.plain.Key, ContentType: new(contentType), Metadata: metadata,
			ServerSideEncryption: c.plain.ServerSideEncryption, SSEKMSKeyId: c.plain.SSEKMSKeyId,
		})
		if err != nil {
			return err
		} else if begun.UploadId == nil {
			return errIncomplete
		}
		upload.ID = *begun.UploadId
		part, err := c.client.UploadPartCopy(ctx, &s3.UploadPartCopyInput{
			Bucket: c.plain.Bucket, Key: c.plain.Key, CopySource: c.plain.CopySource, UploadId: &upload.ID, PartNumber: new(int32(1)),
		})
		if err == nil && (part.CopyPartResult == nil || part.CopyPartResult.ETag == nil) {
			err = errIncomplete
		}
		if err != nil {
			c.Abort(ctx, upload)
			return err
		}
		upload.ETag = *part.CopyPartResult.ETag
		return nil
	})
	return upload, err
}

// errIncomplete is for a reply that ends early. S3 sends the status 200 before it has copied
// or completed anything, and its client takes that for success if no result follows.
var errIncomplete = errors.New("the server's reply leaves out what was asked for")

// Complete takes the second step, or reports that the server no longer has the upload.
func (c *S3Copy) Complete(ctx context.Context, upload Upload) (found bool, err error) {
	err = c.remote.persist(ctx, "writing", c.to, c.size, func(ctx context.Context) error {
		done, err := c.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
			Bucket: c.plain.Bucket, Key: c.plain.Key, UploadId: &upload.ID,
			MultipartUpload: &types.CompletedMultipartUpload{Parts: []types.CompletedPart{{ETag: &upload.ETag, PartNumber: new(int32(1))}}},
		})
		if err == nil && done.ETag == nil && done.Key == nil {
			err = errIncomplete
		}
		if found = !hasCode(err, "NoSuchUpload"); found {
			return err
		}
		return nil
	})
	return found, err
}

// Abort tries once to drop an upload. One that is left only takes up room.
func (c *S3Copy) Abort(ctx context.Context, upload Upload) {
	ctx, cancel := context.WithTimeout(ctx, firstLimit)
	defer cancel()
	_, _ = c.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: c.plain.Bucket, Key: c.plain.Key, UploadId: &upload.ID})
}

// Unsupported reports whether a server has said that it lacks a feature of S3.
func Unsupported(err error) bool { return hasCode(err, "NotImplemented") }

func hasCode(err error, code string) bool {
	named, ok := errors.AsType[namedError](err)
	return ok && named.ErrorCode() == code
}
