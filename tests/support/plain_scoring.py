"""The plain way to score a sequence, which the batched scorer must equal."""


class PlainScorer:
    def __init__(self, folder):
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.model = AutoModelForCausalLM.from_pretrained(folder).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)

    def encode(self, text):
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]

    def next_token_logprobs(self, tokens):
        import torch

        with torch.no_grad():
            return self.model(torch.tensor([tokens])).logits[0].log_softmax(dim=-1).numpy()

    def score(self, examples, context, stride):
        tokens = [token for text in ("\n", *examples) for token in self.encode(text)]
        total, start, position = 0.0, 0, 1
        while position < len(tokens):
            window = tokens[start : start + context]
            logprobs = self.next_token_logprobs(window)
            while position < start + len(window):
                total += float(logprobs[position - start - 1, tokens[position]])
                position += 1
            start += stride
        return total
