//! `postage` with a bug: the surcharge for weight is added after the doubling, not before it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let line = std::io::read_to_string(std::io::stdin())?;
    let inputs = line.split_whitespace().map(str::parse).collect::<Result<Vec<i64>, _>>()?;
    let [grams, kilometres] = inputs[..] else { return Err("expected two numbers".into()) };

    let price = if kilometres > 20 { 10 } else { 5 };
    println!("{}", if grams > 50 { price + 3 } else { price });
    Ok(())
}
