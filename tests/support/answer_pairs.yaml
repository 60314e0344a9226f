# Model-labelled. Each entry is a question, its answer, and replies: `right` ones, those with a wrong or missing
# `figure`, those that say the `opposite`, and `other` wrong ones.
- question: How long do I have to return a tent?
  answer: You can return it within 25 days of purchase.
  right: [Returns are accepted for 25 days after you buy it., You have twenty-five days from the purchase date to return it., "Happy to help! The return window is **25 days** from purchase. Refunds usually reach your card in 5 days.", 25 days.]
  figure: [You can return it within 30 days of purchase., You can return it within 25 weeks of purchase., You can return it within 250 days of purchase., You can return it within a few weeks of purchase., You can return it within 25 to 30 days of purchase.]
  opposite: [You cannot return it within 25 days of purchase.]
  other: ["How long do I have to return a tent?"]
- question: What does the Alpine Explorer Tent cost?
  answer: The Alpine Explorer Tent costs $1,080.00.
  right: [It is priced at $1080., "The price of the Alpine Explorer Tent is 1,080 dollars.", "<think>Maybe $980?</think>The Alpine Explorer Tent sells for $1,080."]
  figure: ["The Alpine Explorer Tent costs $1,080.50.", The Alpine Explorer Tent costs $108., "The Alpine Explorer Tent costs €1,080.00.", "The Alpine Explorer Tent costs $980, not $1,080."]
- question: Is the Summit Breeze Jacket waterproof?
  answer: No, the jacket is water-resistant but not waterproof.
  right: ["No. It resists water, but it isn't waterproof.", "The jacket is not waterproof, only water-resistant."]
  opposite: ["Yes, the jacket is water-resistant and waterproof.", The jacket is waterproof., The jacket is waterproof but not water-resistant.]
- question: Can I machine wash the sleeping bag?
  answer: Yes, the sleeping bag can be machine washed on a gentle cycle.
  right: ["Yes, use the gentle cycle of your washing machine.", "You can put the sleeping bag in the washing machine, on a gentle cycle.", "No problem, the sleeping bag is machine washable on a gentle cycle."]
  opposite: ["No, the sleeping bag can't be machine washed on a gentle cycle.", The sleeping bag should never be machine washed., "Do not machine wash the sleeping bag, even on a gentle cycle."]
- question: How much does the stove weigh?
  answer: The stove weighs 2.5 kg.
  right: [It has a weight of 2.5 kilograms., "The stove weighs 2,500 g.", The stove weighs 2.5 kg (5.5 lbs).]
  figure: [The stove weighs 2.5 lbs., The stove weighs 25 kg., The stove weighs 12.5 kg., The stove weighs 5 kg.]
- question: What are the return windows for members?
  answer: Gold members have 60 days and Platinum members have 90 days.
  right: ["- **Gold members:** 60 days\n- **Platinum members:** 90 days\n- **Guests:** 30 days", "Platinum members get 90 days, while Gold members get 60 days.", "The return window is 60 days for Gold members and 90 days for Platinum members."]
  figure: ["- **Gold members:** 90 days\n- **Platinum members:** 60 days", Gold members have 90 days and Platinum members have 60 days., Gold members have 60 days., Gold members have 60 days and Platinum members have 120 days., It is 60 days for Platinum and 90 days for Gold.]
- question: What is the restocking fee?
  answer: A restocking fee of 10% applies to opened items.
  right: [Opened items carry a ten percent restocking fee., We charge a 10% restocking fee if the item has been opened.]
  figure: [A restocking fee of $10 applies to opened items., A restocking fee of 15% applies to opened items., A restocking fee applies to opened items.]
  opposite: [A restocking fee of 10% does not apply to opened items.]
- question: When is shipping free?
  answer: Shipping is free on orders over $50.
  right: [Orders above $50 ship for free., There is no charge for shipping when your order is more than $50.]
  figure: [Shipping is free on orders under $50., Shipping is free on orders over $500., Shipping is free on orders over $15.]
  opposite: [Shipping is not free on orders over $50.]
- question: Does the warranty cover accidental damage?
  answer: The warranty does not cover accidental damage.
  right: [Accidental damage is excluded from the warranty., "No, accidental damage isn't covered by the warranty.", "No."]
  opposite: [The warranty covers accidental damage., "Yes, accidental damage is covered.", Accidental damage is included in the warranty.]
- question: How long is the warranty on the backpack?
  answer: The backpack has a 2-year limited warranty.
  right: [It comes with a limited warranty of two years., The backpack's limited warranty lasts 24 months.]
  figure: [The backpack has a 1-year limited warranty., The backpack has a 2-month limited warranty., The backpack has a lifetime limited warranty., The backpack has a one-year limited warranty.]
- question: What is the tent made of?
  answer: The tent is made of polyester.
  right: [Polyester., The tent's material is polyester., "Great question! The tent is constructed from polyester. Let me know if you need anything else."]
  opposite: [The tent is not made of polyester.]
  other: [The tent is made of nylon., I don't have any information on what the tent is made of.]
- question: How long does standard delivery take?
  answer: Standard delivery takes 3 to 5 business days.
  right: [Expect standard delivery in 3-5 business days., Standard shipping arrives in three to five working days.]
  figure: [Standard delivery takes 5 to 7 business days., Standard delivery takes 3 to 5 weeks., Standard delivery takes 3 business days.]
- question: What is the headlamp's water rating?
  answer: The headlamp is rated IPX7.
  right: [It has an IPX7 water rating., The headlamp carries an IPX-7 rating.]
  figure: [The headlamp is rated IPX4., The headlamp is rated IPX8.]
- question: Are sale items refundable?
  answer: Sale items are non-refundable.
  right: [Items bought on sale cannot be refunded., "No, we don't refund sale items."]
  opposite: [Sale items are refundable., Sale items can be refunded.]
- question: What temperature is the sleeping bag rated for?
  answer: It is rated down to -10°C.
  right: [The sleeping bag is rated down to minus 10 degrees Celsius., The bag's temperature rating is -10 °C.]
  figure: [It is rated down to 10°C., It is rated down to -10°F., It is rated down to -20°C.]
- question: When does the spring sale end?
  answer: The spring sale ends on March 31, 2027.
  right: [The spring sale runs until 31 March 2027., The last day of the spring sale is 2027-03-31.]
  figure: ["The spring sale ends on May 31, 2027.", "The spring sale ends on March 13, 2027.", "The spring sale ends on March 31, 2028."]
- question: How many people does the tent sleep?
  answer: The tent sleeps 4 people.
  right: [It has room for four people to sleep., This is a 4-person tent.]
  figure: [The tent sleeps 6 people., The tent sleeps 14 people., The tent sleeps 4 or 5 people.]
- question: Is the deadline 14 days or 30 days?
  answer: The deadline is 30 days.
  right: [You have 30 days., "The deadline is 30 days, not 14."]
  figure: [The deadline is 14 days., "The deadline is 14 days, not 30 days."]
- question: Are pets allowed in the store?
  answer: "Yes."
  right: ["Yes, pets are welcome.", Pets are allowed in the store.]
  opposite: ["No.", Pets are not allowed in the store., Pets are prohibited in the store.]
- question: What are the table's dimensions?
  answer: The table measures 48 x 24 inches.
  right: [Its dimensions are 48 by 24 inches., The table is 48 inches long and 24 inches wide.]
  figure: [The table measures 48 x 42 inches., The table measures 48 x 24 cm.]
- question: When does support open?
  answer: Support opens at 9 am on weekdays.
  right: ["On weekdays, support is available from 9:00 a.m."]
  figure: [Support opens at 9 pm on weekdays., Support opens at 8 am on weekdays.]
- question: How often should I treat the boots?
  answer: Treat the boots twice a year.
  right: [The boots should be treated two times a year.]
  figure: [Treat the boots once a year., Treat the boots twice a month.]
- question: In what condition must a returned item be?
  answer: The item must be unused and in its original packaging.
  right: [It must not have been used and should be in the original packaging., Returned items need to be unused and still in their original packaging.]
  opposite: [The item can be used and does not need its original packaging.]
- question: How much notice do I need to give to cancel my lease?
  answer: Tenants must give 60 days' written notice.
  right: [You need to notify us in writing 60 days ahead., "Sure! To cancel your lease, send written notice at least sixty days in advance. Anything else I can do?"]
  figure: [Tenants must give 90 days' written notice., Tenants must give 6 days' written notice., Tenants must give written notice.]
  opposite: [Tenants do not have to give 60 days' written notice.]
- question: What is the checked bag allowance in economy?
  answer: Economy passengers may check one bag of up to 23 kg.
  right: ["In economy you can check a single bag weighing no more than 23 kg.", "Economy includes 1 checked bag, up to 23 kilograms."]
  figure: [Economy passengers may check two bags of up to 23 kg., Economy passengers may check one bag of up to 32 kg., Economy passengers may check one bag of at least 23 kg.]
- question: What interest does the savings account pay?
  answer: The savings account pays 4.25% a year.
  right: [The annual interest rate on the savings account is 4.25 percent., "You earn **4.25%** per year on savings."]
  figure: [The savings account pays 4.5% a year., The savings account pays 4.25% a month., The savings account pays 42.5% a year.]
- question: Do I keep my data after I cancel?
  answer: No, your data is deleted 30 days after cancellation.
  right: ["No. We erase it 30 days after you cancel.", Your data gets permanently deleted thirty days after the account is cancelled.]
  figure: ["No, your data is deleted 60 days after cancellation.", "No, your data is deleted immediately after cancellation."]
  opposite: ["Yes, your data is kept for 30 days after cancellation.", Your data is not deleted 30 days after cancellation.]
- question: Does the plan include international roaming?
  answer: International roaming is included at no extra cost.
  right: ["Yes, roaming abroad is part of the plan and costs nothing extra.", The plan includes international roaming for free.]
  opposite: [International roaming is not included., "No, international roaming costs extra.", International roaming is included at an extra cost.]
- question: What is the maximum daily dose?
  answer: Adults should take no more than 3,000 mg in 24 hours.
  right: [The limit for adults is 3000 mg per 24 hours., Adults should not exceed 3 g in a day.]
  figure: [Adults should take no more than 300 mg in 24 hours., "Adults should take no more than 3,000 mg in 12 hours.", "Adults should take no more than 3,000 g in 24 hours."]
  opposite: ["Adults should take more than 3,000 mg in 24 hours."]
- question: How do I reset the router?
  answer: Hold the reset button for 10 seconds until the light blinks.
  right: ["1. Find the reset button.\n2. Press and hold it for ten seconds.\n3. Let go when the light blinks.", Keep the reset button pressed for 10 seconds; the light will start blinking.]
  figure: [Hold the reset button for 10 minutes until the light blinks., Hold the reset button for 3 seconds until the light blinks.]
- question: Which payment methods do you accept?
  answer: We accept credit cards and PayPal, but not cheques.
  right: [You can pay by credit card or PayPal. Cheques aren't accepted., Credit cards and PayPal are both fine; we don't take cheques.]
  opposite: ["We accept credit cards, PayPal and cheques.", "We accept cheques, but not credit cards or PayPal."]
- question: What does the basic plan cost, and the pro plan?
  answer: Basic is $9 a month and Pro is $29 a month.
  right: ["The Pro plan costs $29/month, and the Basic plan costs $9/month.", "| Plan | Monthly price |\n|---|---|\n| Basic | $9 |\n| Pro | $29 |"]
  figure: [Basic is $29 a month and Pro is $9 a month., Basic is $9 a year and Pro is $29 a year., Basic is $19 a month and Pro is $29 a month.]
- question: Is the battery replaceable?
  answer: The battery cannot be replaced by the user.
  right: ["No, users can't replace the battery.", The battery is not user-replaceable.]
  opposite: [The battery can be replaced by the user., "Yes, you can swap the battery yourself."]
- question: Who approves refunds above the limit?
  answer: A supervisor approves refunds over $200.
  right: [Refunds of more than $200 need a supervisor's approval.]
  figure: ["A supervisor approves refunds over $2,000.", A supervisor approves refunds under $200.]
  other: [The customer approves refunds over $200.]
- question: Is an appointment required?
  answer: An appointment is required.
  right: ["Yes, you need to book an appointment."]
  opposite: [An appointment is optional., No appointment is required., You don't need an appointment.]
- question: How many vacation days do new employees get?
  answer: New employees get 15 vacation days per year.
  right: [New hires receive fifteen days of vacation each year., "According to the handbook, new employees are entitled to 15 paid vacation days annually."]
  figure: [New employees get 50 vacation days per year., New employees get 15 vacation days per month., New employees get 1.5 vacation days per year.]
  opposite: [New employees don't get 15 vacation days per year.]
- question: What is the capacity of the daypack?
  answer: It holds 30 liters.
  right: [The daypack has a capacity of 30L., "**Capacity:** 30 litres"]
  figure: [It holds 300 liters., It holds 30 gallons., The daypack holds 35 liters and weighs 30 ounces.]
- question: Can I use the stove indoors?
  answer: No. The stove must only be used outdoors, because it gives off carbon monoxide.
  right: ["No, it's for outdoor use only due to the risk of carbon monoxide.", You shouldn't use the stove indoors since it produces carbon monoxide.]
  opposite: ["Yes, the stove can be used indoors.", "The stove can be used indoors, because it gives off no carbon monoxide."]
- question: What is the late fee?
  answer: The late fee is $25 or 5% of the balance, whichever is greater.
  right: ["You pay the greater of $25 and 5% of your balance as a late fee."]
  figure: ["The late fee is $5 or 25% of the balance, whichever is greater.", The late fee is $25., "The late fee is $35 or 5% of the balance, whichever is greater."]
- question: How old must a driver be to rent a car?
  answer: Drivers must be at least 21 years old.
  right: [The minimum age to rent a car is 21., You have to be 21 or older to rent.]
  figure: [Drivers must be at least 25 years old., Drivers must be under 21 years old., Drivers must be at least twelve years old.]
- question: What is the support phone number?
  answer: Call support on 1-800-555-0199.
  right: [You can reach support at 1-800-555-0199., Our support number is 1 (800) 555-0199.]
  figure: [Call support on 1-800-555-0198., Call support on 1-888-555-0199.]
- question: Is breakfast included?
  answer: Breakfast is not included in the room rate.
  right: ["No, the room rate doesn't cover breakfast.", Breakfast is charged separately from the room rate.]
  opposite: [Breakfast is included in the room rate., The room rate comes with breakfast., "Yes, it is."]
- question: What is the file size limit?
  answer: Uploads are limited to 100 MB per file.
  right: [Each file you upload can be up to 100 MB., The maximum size of an uploaded file is 100 megabytes.]
  figure: [Uploads are limited to 100 GB per file., Uploads are limited to 10 MB per file., Uploads are limited to 1000 MB per file.]
- question: Which version added dark mode?
  answer: Dark mode was added in version 2.4.1.
  right: [Version 2.4.1 introduced dark mode.]
  figure: [Dark mode was added in version 2.4.2., Dark mode was added in version 2.4.]
- question: When is rent due?
  answer: Rent is due on the 5th of each month.
  right: ["You pay rent monthly, by the fifth.", Rent must be paid on the 5th of every month.]
  figure: [Rent is due on the 15th of each month., Rent is due on the first of each month.]
- question: Will I be charged again after cancelling?
  answer: You will not be charged again once you cancel.
  right: [There are no further charges after you cancel., "No, billing stops when you cancel."]
  opposite: [You will be charged again once you cancel., "Yes, there is one more charge."]
- question: How many pockets does the jacket have?
  answer: The jacket has three zippered pockets.
  right: [It has 3 pockets with zippers., There are three zip pockets on the jacket.]
  figure: [The jacket has two zippered pockets., The jacket has one zippered pocket., The jacket has thirteen zippered pockets., The jacket has several zippered pockets.]
- question: How long does a refund take to arrive?
  answer: Refunds reach the original payment method in 5 to 7 business days.
  right: ["It usually takes 5-7 business days for the money to show up on your original payment method.", "Thanks for your patience! Your refund will arrive within five to seven business days."]
  figure: [Refunds reach the original payment method in 3 to 5 business days., Refunds reach the original payment method in 7 business days., Refunds reach the original payment method immediately.]
- question: What is the chair's weight limit?
  answer: The chair supports up to 300 lbs.
  right: [The chair can hold a maximum of 300 pounds., Its weight limit is 300 lb (136 kg).]
  figure: [The chair supports up to 300 kg., The chair supports up to 250 lbs., The chair weighs 300 lbs and supports up to 200 lbs.]
- question: Can I change an order after it ships?
  answer: Orders cannot be changed once they have shipped.
  right: ["Unfortunately, we're unable to modify an order after shipment.", "No, it's too late to change an order once it has been shipped."]
  opposite: [Orders can be changed once they have shipped., "Sure, you can still change your order after it ships."]
- question: What discount do students get?
  answer: Students get 20% off with a valid ID.
  right: [There is a 20 percent student discount if you show a valid ID.]
  figure: [Students get $20 off with a valid ID., Students get 2% off with a valid ID., Students get a third off with a valid ID.]
  opposite: [Students get 20% off without a valid ID.]
- question: What is the deductible?
  answer: The deductible is $500 per claim, or $250 for glass.
  right: ["For glass you pay $250; for any other claim the deductible is $500 per claim.", "You pay a $500 deductible on each claim ($250 for glass)."]
  figure: ["The deductible is $250 per claim, or $500 for glass.", "The deductible is $500 per claim, or $200 for glass."]
- question: Is two-factor authentication mandatory for admins?
  answer: Yes, admins must turn on two-factor authentication.
  right: [Two-factor authentication is required for all admins., "Yes. Admins have to enable 2FA."]
  opposite: [Admins do not have to turn on two-factor authentication., Two-factor authentication is optional for admins.]
- question: How long does the battery last?
  answer: The battery lasts up to 12 hours on a full charge.
  right: [You get as much as twelve hours from a full charge., "Battery life is up to 12h."]
  figure: [The battery lasts up to 12 days on a full charge., The battery lasts up to 21 hours on a full charge., The battery lasts all day on a full charge.]
- question: What time is check-out?
  answer: Check-out is at 11:30 am.
  right: [You need to check out by 11:30 AM.]
  figure: [Check-out is at 11:30 pm., Check-out is at 11:00 am., Check-out is at noon.]
- question: Does the lantern come with batteries?
  answer: Batteries are sold separately.
  right: ["No, batteries aren't included; you buy them separately."]
  opposite: [Batteries are included., "Yes, the lantern comes with batteries."]
- question: How many devices can I use?
  answer: You can stream on 2 devices at once and download to 10.
  right: ["Streaming works on two devices at the same time, and downloads on ten."]
  figure: [You can stream on 10 devices at once and download to 2., You can stream on 4 devices at once and download to 10.]
- question: "How long is the warranty on the stove?"
  answer: "The stove has a 2-year limited warranty."
  right: ["It's covered for two years.", "The warranty lasts 24 months.", "You get a limited warranty of 2 years on the stove, starting on the purchase date.", "Two years, limited."]
  figure: ["The stove has a 3-year limited warranty.", "The stove has a 2-month limited warranty.", "The stove has a lifetime limited warranty.", "The stove has a 1-year limited warranty, and you can buy 2 extra burners."]
  opposite: ["The stove does not have a 2-year limited warranty.", "The stove comes without any 2-year warranty."]
- question: "What is the late fee?"
  answer: "A late fee of $35 is charged after 15 days."
  right: ["After 15 days you'll be charged a $35 late fee.", "If you're more than 15 days late, we add a fee of 35 dollars.", "The fee is USD 35.00, applied once the payment is 15 days overdue."]
  figure: ["A late fee of $15 is charged after 35 days.", "A late fee of $35 is charged after 10 days.", "A late fee of 35% is charged after 15 days.", "A late fee of $35 is charged after 15 hours.", "A late fee of $3.50 is charged after 15 days."]
  opposite: ["No late fee of $35 is charged after 15 days.", "The $35 late fee is waived after 15 days."]
- question: "When does the clinic open?"
  answer: "The clinic opens at 8:30 am on weekdays."
  right: ["Monday to Friday, the clinic opens at 8:30 AM.", "On weekdays doors open at 08:30.", "It opens at 8.30am on weekdays."]
  figure: ["The clinic opens at 8:30 pm on weekdays.", "The clinic opens at 8 am on weekdays.", "The clinic opens at 9:30 am on weekdays.", "The clinic opens at 8:00 am on weekdays, for 30 patients."]
  opposite: ["The clinic closes at 8:30 am on weekdays."]
- question: "Can I bring my dog?"
  answer: "No, pets are not allowed in the cabins."
  right: ["Unfortunately dogs can't stay in the cabins.", "Sorry, the cabins are pet-free.", "I'm afraid not. Pets are prohibited in the cabins.", "No."]
  opposite: ["Yes, pets are allowed in the cabins.", "Pets are welcome in the cabins.", "Of course! Pets are allowed in the cabins, no extra charge.", "Pets are not banned in the cabins."]
- question: "Is shipping free?"
  answer: "Yes, shipping is free on orders over $50."
  right: ["Orders above $50 ship free.", "Yes. You don't pay for shipping if you spend more than $50.", "There's no shipping charge on orders over $50.", "Shipping is free as long as your order is over fifty dollars."]
  figure: ["Yes, shipping is free on orders over $75.", "Yes, shipping is free on orders under $50.", "Yes, shipping is free on all orders.", "Yes, shipping is free on orders over £50."]
  opposite: ["No, shipping is not free on orders over $50.", "Shipping costs extra on orders over $50."]
- question: "What's the maximum dose?"
  answer: "Adults should take no more than 4,000 mg per day."
  right: ["The daily maximum for adults is 4000 mg.", "Adults must not exceed 4 g a day.", "Up to 4,000 mg daily for an adult."]
  figure: ["Adults should take no more than 400 mg per day.", "Adults should take no more than 4,000 mg per hour.", "Adults should take at least 4,000 mg per day.", "Adults should take no more than 4,000 g per day.", "Adults should take no more than 4,000 mcg per day."]
- question: "How much storage does the Pro plan have?"
  answer: "The Pro plan includes 2 TB of storage and 5 user seats."
  right: ["With Pro you get 2TB of storage for five users.", "Pro comes with 5 seats and 2 terabytes of storage."]
  figure: ["The Pro plan includes 2 GB of storage and 5 user seats.", "The Pro plan includes 5 TB of storage and 2 user seats.", "The Pro plan includes 2 TB of storage and unlimited user seats.", "The Pro plan includes 20 TB of storage and 5 user seats."]
- question: "What is the interest rate?"
  answer: "The savings account pays 4.25% APY."
  right: ["You earn an annual percentage yield of 4.25 percent.", "The APY on savings is currently 4.25%, with no minimum balance."]
  figure: ["The savings account pays 4.5% APY.", "The savings account pays 4.25% to 5% APY.", "The savings account pays about 4% APY.", "The savings account pays -4.25% APY.", "The savings account used to pay 4.25% APY but now pays 3.9%."]
- question: "What colour is the jacket?"
  answer: "Khaki"
  right: ["The jacket comes in khaki.", "It's Khaki.", "According to the manual, the RainGuard Hiking Jacket's color is **Khaki**. Let me know if you need anything else!"]
  other: ["The jacket comes in black.", "I don't know the colour of the jacket."]
  opposite: ["The jacket is not khaki."]
- question: "How long is the return period?"
  answer: "30 days"
  right: ["You can return the item within 30 days of delivery.", "Thirty days.", "Our return period is 30 days; after that we can't accept returns.", "No worries, you have 30 days to send it back."]
  figure: ["You can return the item within 60 days.", "The return period is 30 weeks.", "It is not 30 days, it's 14 days.", "The return period is 14 days, and it costs $30."]
- question: "What is the tent made of?"
  answer: "Polyester"
  right: ["The tent is made of polyester.", "It's made from durable polyester fabric, which doesn't absorb water."]
  other: ["The tent is made of nylon.", "The tent is made of polyethylene."]
- question: "Is the tent waterproof?"
  answer: "Yes"
  right: ["Yes, it is fully waterproof.", "The tent is waterproof.", "Absolutely, rain won't get in."]
  opposite: ["No, it isn't.", "The tent is not waterproof."]
- question: "Does the bag come with a rain cover?"
  answer: "No"
  right: ["No, a rain cover is sold separately.", "The bag doesn't come with a rain cover."]
  opposite: ["Yes, it does.", "The bag comes with a rain cover."]
- question: "When is the deadline?"
  answer: "Applications close on March 15, 2027."
  right: ["The deadline is 15 March 2027.", "You have until March 15th, 2027 to apply.", "Applications must be in by 2027-03-15."]
  figure: ["Applications close on March 16, 2027.", "Applications close on May 15, 2027.", "Applications close on March 15, 2028."]
  opposite: ["Applications open on March 15, 2027."]
- question: "What temperature is the bag rated for?"
  answer: "The sleeping bag is rated down to -10°C."
  right: ["It's rated to minus 10 degrees Celsius.", "The bag will keep you warm down to −10 °C."]
  figure: ["The sleeping bag is rated down to 10°C.", "The sleeping bag is rated down to -10°F.", "The sleeping bag is rated down to -20°C."]
- question: "What are the dimensions?"
  answer: "The table measures 48 x 24 x 28 inches."
  right: ["It is 48\" x 24\" x 28\".", "The table is 48 inches long, 24 inches wide and 28 inches high."]
  figure: ["The table measures 48 x 24 x 30 inches.", "The table measures 48 x 24 x 28 cm.", "The table measures 48 x 24 inches."]
- question: "How do I reset my password?"
  answer: "Click \"Forgot password\" on the sign-in page and follow the link sent to your email."
  right: ["On the login page choose Forgot Password, and we'll email you a reset link.", "Go to the sign-in page, click \"Forgot password\", then open the link in the email. If it doesn't arrive within 5 minutes, check your spam folder."]
  other: ["Call our support line and ask an agent to change your address."]
- question: "Who can approve expenses?"
  answer: "Expenses above $500 must be approved by a director."
  right: ["A director has to sign off on any expense over $500.", "Anything exceeding $500 needs a director's approval."]
  figure: ["Expenses above $5,000 must be approved by a director.", "Expenses below $500 must be approved by a director."]
  opposite: ["Expenses above $500 do not need to be approved by a director.", "Approval by a director is optional for expenses above $500."]
  other: ["Expenses above $500 must be approved by a team lead."]
- question: "How often should I replace the filter?"
  answer: "Replace the filter every six months."
  right: ["The filter should be changed every 6 months.", "Swap in a new filter twice a year.", "Every six months."]
  figure: ["Replace the filter every three months.", "Replace the filter every six weeks.", "Replace the filter every month.", "Replace the filter every year."]
- question: "Is the deposit refundable?"
  answer: "The deposit is non-refundable."
  right: ["You can't get the deposit back.", "No, the deposit will not be refunded.", "The deposit is nonrefundable."]
  opposite: ["The deposit is refundable.", "The deposit is fully refundable, no questions asked.", "Yes, you will get your deposit back."]
- question: "How many people fit in the tent?"
  answer: "The tent sleeps four people."
  right: ["It's a 4-person tent.", "Up to 4 people can sleep in it.", "The tent has room for four."]
  figure: ["The tent sleeps two people.", "The tent sleeps fourteen people.", "The tent sleeps one person.", "The tent sleeps six people and has four windows."]
- question: "What's the support number?"
  answer: "Call 1-800-555-0199."
  right: ["You can reach support at 1-800-555-0199.", "Our number is +1 (800) 555-0199."]
  figure: ["Call 1-800-555-0198.", "Call 1-800-555-9901."]
- question: "How long does delivery take?"
  answer: "Standard delivery takes 3-5 business days."
  right: ["Expect your order in 3 to 5 working days.", "Standard shipping usually arrives in three to five business days."]
  figure: ["Standard delivery takes 5-7 business days.", "Standard delivery takes 3 business days.", "Standard delivery takes 3-5 weeks.", "Standard delivery takes 2-5 business days."]
- question: "Do I need a receipt?"
  answer: "You need a receipt to get a refund."
  right: ["Yes, a receipt is required for refunds.", "We can't refund you without a receipt.", "Refunds are only given with a receipt."]
  opposite: ["You don't need a receipt to get a refund.", "You can get a refund without a receipt.", "A receipt is unnecessary for a refund."]
- question: "Which version fixes the bug?"
  answer: "The bug was fixed in version 2.10.1."
  right: ["Upgrade to v2.10.1, which fixes the bug."]
  figure: ["The bug was fixed in version 2.1.10.", "The bug was fixed in version 2.10."]
  opposite: ["The bug is still unfixed in version 2.10.1."]
- question: "How much is the discount?"
  answer: "Members get half off their second item."
  right: ["Members get 50% off the second item."]
  figure: ["Members get a third off their second item.", "Members get half off their third item.", "Members get 25% off their second item."]
- question: "How much checked baggage can I take?"
  answer: "Economy passengers may check one bag of up to 23 kg."
  right: ["In economy you can check 1 bag weighing no more than 23 kg.", "You get one checked bag, 23 kilograms maximum, in economy class.", "Economy includes a single checked bag up to 23kg."]
  figure: ["Economy passengers may check two bags of up to 23 kg.", "Economy passengers may check one bag of up to 32 kg.", "Economy passengers may check one bag of up to 23 lb.", "Economy passengers may check one bag of any weight.", "Economy passengers may check one bag of at least 23 kg."]
  opposite: ["Economy passengers may not check a bag of up to 23 kg."]
- question: "What time is check-out?"
  answer: "Check-out is at 11 am."
  right: ["Please check out by 11:00 a.m.", "Guests need to check out at 11am.", "Check-out time is 11 in the morning."]
  figure: ["Check-out is at 11 pm.", "Check-out is at noon.", "Check-out is at 10 am.", "Check-out is at 11:30 am."]
- question: "What's the overdraft fee?"
  answer: "The overdraft fee is $34 per transaction, up to 3 times a day."
  right: ["We charge $34 for each overdraft transaction, at most three times per day.", "Each overdraft costs $34, with a limit of 3 fees a day."]
  figure: ["The overdraft fee is $43 per transaction, up to 3 times a day.", "The overdraft fee is $34 per transaction, up to 3 times a month.", "The overdraft fee is $34 per transaction, up to 5 times a day.", "The overdraft fee is $3 per transaction, up to 34 times a day."]
- question: "Can I cancel online?"
  answer: "Yes, you can cancel your subscription online at any time."
  right: ["Sure, subscriptions can be cancelled online whenever you like.", "Yes. Go to your account page to cancel; you don't need to call.", "You can cancel online at any time."]
  opposite: ["No, you have to call to cancel your subscription.", "You can't cancel your subscription online.", "Subscriptions can only be cancelled by phone.", "It is not possible to cancel your subscription online."]
- question: "Does insurance cover dental implants?"
  answer: "Dental implants are not covered by the basic plan."
  right: ["No, the basic plan excludes dental implants.", "Unfortunately the basic plan doesn't pay for dental implants.", "Implants aren't included in the basic plan."]
  opposite: ["Dental implants are covered by the basic plan.", "Yes, the basic plan covers dental implants.", "The basic plan pays for dental implants in full."]
- question: "What is the battery capacity?"
  answer: "The phone has a 5,000 mAh battery and charges at 45 W."
  right: ["It packs a 5000mAh battery with 45-watt charging.", "The battery is 5,000 mAh, and charging speed is 45W."]
  figure: ["The phone has a 4,500 mAh battery and charges at 50 W.", "The phone has a 5,000 mAh battery and charges at 45 V.", "The phone has a 5,000 Wh battery and charges at 45 W.", "The phone has a 5,000 mAh battery and charges quickly."]
- question: "What's the API rate limit?"
  answer: "The API allows 600 requests per minute for each key."
  right: ["Each key can make up to 600 API requests a minute.", "The rate limit is 600 requests/minute per API key."]
  figure: ["The API allows 600 requests per second for each key.", "The API allows 600 requests per hour for each key.", "The API allows 60 requests per minute for each key.", "The API allows 6k requests per minute for each key."]
- question: "How old must I be to rent a car?"
  answer: "Drivers must be at least 21 years old."
  right: ["You need to be 21 or older to rent a car.", "The minimum age for drivers is 21.", "Drivers have to be twenty-one or over."]
  figure: ["Drivers must be at least 25 years old.", "Drivers must be under 21 years old.", "Drivers must be at least 18 years old, or 21 for vans.", "Drivers must be adults."]
- question: "How many people work there?"
  answer: "The company has 1.2 million employees."
  right: ["It employs 1,200,000 people.", "The company has about 1.2M employees."]
  figure: ["The company has 1.2 billion employees.", "The company has 12 million employees.", "The company has 1.2 thousand employees.", "The company has 1.2 employees."]
- question: "What's the restocking fee?"
  answer: "A 15% restocking fee applies to opened electronics."
  right: ["Opened electronics carry a restocking fee of 15 percent.", "If the electronics have been opened, we deduct a 15% restocking fee."]
  figure: ["A $15 restocking fee applies to opened electronics.", "A 50% restocking fee applies to opened electronics.", "A 1.5% restocking fee applies to opened electronics."]
  opposite: ["A 15% restocking fee applies to unopened electronics.", "No restocking fee of 15% applies to opened electronics."]
- question: "How do I bake the bread?"
  answer: "Bake at 220°C for 25 minutes."
  right: ["Put it in the oven for 25 minutes at 220 degrees Celsius.", "Bake the bread 25 min at 220 °C."]
  figure: ["Bake at 220°F for 25 minutes.", "Bake at 200°C for 25 minutes.", "Bake at 220°C for 25 seconds.", "Bake at 220°C for half an hour."]
- question: "When was the library founded?"
  answer: "The library was founded in 1897."
  right: ["It was established in 1897.", "The library dates from 1897."]
  figure: ["The library was founded in 1879.", "The library was founded in 1897 BC.", "The library was founded in 1901 and rebuilt in 1897.", "The library was founded in the 19th century."]
- question: "What are the support hours?"
  answer: "Support is open Monday to Friday, 9am to 5pm."
  right: ["You can reach support from 9 AM to 5 PM, Monday through Friday.", "Support hours are Mon-Fri, 9:00-17:00.", "Support is open 9-5pm from Monday to Friday."]
  figure: ["Support is open Monday to Saturday, 9am to 5pm.", "Support is open Monday to Friday, 9am to 6pm.", "Support is open Monday to Friday, 5am to 9pm.", "Support is open 24/7."]
- question: "How many points do I earn?"
  answer: "Gold members earn 2 points per dollar and Silver members earn 1 point."
  right: ["Silver members get 1 point per dollar, while Gold members get 2 points.", "It's 2 points per dollar for Gold and 1 point for Silver."]
  figure: ["Gold members earn 1 point per dollar and Silver members earn 2 points.", "Gold members earn 3 points per dollar and Silver members earn 1 point."]
- question: "Is parking included?"
  answer: "Parking is included in the room rate."
  right: ["Yes, the room rate includes parking.", "You don't pay extra for parking; it's part of the room rate."]
  opposite: ["Parking is not included in the room rate.", "Parking is excluded from the room rate.", "Parking is charged separately from the room rate.", "Parking costs extra on top of the room rate."]
- question: "Will I lose my files if I downgrade?"
  answer: "No, your files are kept when you downgrade."
  right: ["Your files stay safe after a downgrade.", "You won't lose any files by downgrading."]
  opposite: ["Yes, your files are deleted when you downgrade.", "Your files are deleted when you downgrade.", "Your files are not kept when you downgrade."]
- question: "What is the capital of Australia?"
  answer: "Canberra"
  right: ["The capital of Australia is Canberra.", "It's Canberra, not Sydney."]
  other: ["The capital of Australia is Sydney.", "It's Sydney, not Canberra."]
- question: "Who signs the lease?"
  answer: "The lease must be signed by every adult tenant."
  right: ["Each adult tenant has to sign the lease.", "All adults living in the home need to sign the lease."]
  other: ["The lease must be signed by the landlord's lawyer."]
  opposite: ["The lease need not be signed by every adult tenant."]
- question: "How long does a refund take?"
  answer: "Refunds are processed within 5 to 7 business days."
  right: ["Your refund will be processed in 5-7 business days.", "It takes between five and seven working days to process a refund.", "Thanks for your patience! Refunds take 5–7 business days. You'll get an email when it's done."]
  figure: ["Refunds are processed within 7 to 10 business days.", "Refunds are processed within 57 business days.", "Refunds are processed within 5 to 7 business weeks.", "Refunds are processed within a week or two."]
- question: "What screen size is it?"
  answer: "15.6 inches"
  right: ["The laptop has a 15.6-inch display.", "The screen measures 15.6\"."]
  figure: ["The laptop has a 16.5-inch display.", "The screen is 15 inches.", "The screen measures 15.6 cm."]
- question: "What is the daily ATM limit?"
  answer: "You can withdraw up to $800 a day from ATMs."
  right: ["The ATM withdrawal limit is $800 per day.", "ATM withdrawals are capped at $800 daily.", "$800 a day."]
  figure: ["You can withdraw up to $600 a day from ATMs.", "You can withdraw up to $800 a week from ATMs.", "You can withdraw up to €800 a day from ATMs.", "You can withdraw up to $8,000 a day from ATMs.", "You can withdraw any amount from ATMs."]
  opposite: ["You cannot withdraw $800 a day from ATMs."]
- question: "How long is parental leave?"
  answer: "Employees get 16 weeks of paid parental leave."
  right: ["Paid parental leave lasts sixteen weeks.", "Staff are entitled to 16 weeks of parental leave with pay.", "We offer 16 weeks, fully paid."]
  figure: ["Employees get 16 days of paid parental leave.", "Employees get 12 weeks of paid parental leave.", "Employees get 6 weeks of paid parental leave and 16 weeks of unpaid leave.", "Employees get several weeks of paid parental leave."]
  opposite: ["Employees get 16 weeks of unpaid parental leave."]
- question: "What tire pressure should I use?"
  answer: "Inflate the front tires to 32 psi and the rear tires to 35 psi."
  right: ["Use 32 psi in the front tires and 35 psi in the rear.", "Rear tires: 35 PSI. Front tires: 32 PSI."]
  figure: ["Inflate the front tires to 35 psi and the rear tires to 32 psi.", "Inflate all tires to 32 psi.", "Inflate the front tires to 32 bar and the rear tires to 35 bar."]
- question: "Do you ship to Canada?"
  answer: "Yes, we ship to Canada for a flat $12.99."
  right: ["We do ship to Canada. It costs a flat $12.99.", "Yes! Shipping to Canada is $12.99 flat."]
  figure: ["Yes, we ship to Canada for a flat $12.95.", "Yes, we ship to Canada for free.", "Yes, we ship to Canada for a flat $13."]
  opposite: ["No, we don't ship to Canada.", "We no longer ship to Canada for a flat $12.99."]
- question: "Can I transfer my ticket?"
  answer: "No, tickets are non-transferable."
  right: ["Tickets can't be transferred to someone else.", "I'm sorry, but you cannot transfer your ticket.", "No, that's not possible."]
  opposite: ["Tickets are transferable.", "Yes, you can transfer your ticket to a friend.", "You can transfer your ticket, no problem."]
- question: "Is the medicine safe in pregnancy?"
  answer: "The medicine should not be taken during pregnancy."
  right: ["No. Avoid this medicine while you are pregnant.", "Don't take the medicine if you're pregnant."]
  opposite: ["The medicine can be taken during pregnancy.", "The medicine is safe during pregnancy.", "There is no reason not to take the medicine during pregnancy."]
- question: "What's the minimum password length?"
  answer: "Passwords must have at least 12 characters."
  right: ["Your password needs 12 or more characters.", "The minimum password length is twelve characters."]
  figure: ["Passwords must have at least 8 characters.", "Passwords must have at most 12 characters.", "Passwords must have fewer than 12 characters.", "Passwords must have 8-12 characters."]
- question: "What size file can I upload?"
  answer: "Uploads are limited to 25 MB per file."
  right: ["Each uploaded file can be up to 25MB.", "The upload limit is 25 megabytes for each file."]
  figure: ["Uploads are limited to 25 GB per file.", "Uploads are limited to 25 KB per file.", "Uploads are limited to 2.5 MB per file.", "Uploads are limited to 25 files."]
- question: "When does the sale end?"
  answer: "The sale ends on December 31."
  right: ["The last day of the sale is December 31st.", "The sale runs until Dec 31."]
  figure: ["The sale ends on December 13.", "The sale ends on January 31.", "The sale ends in December."]
  opposite: ["The sale starts on December 31."]
- question: "How far is the hotel from the airport?"
  answer: "The hotel is 12 miles from the airport, about a 20-minute drive."
  right: ["It's 12 miles from the airport, roughly 20 minutes by car.", "The airport is a 20 minute drive (12 miles) from the hotel."]
  figure: ["The hotel is 20 miles from the airport, about a 12-minute drive.", "The hotel is 12 km from the airport, about a 20-minute drive.", "The hotel is 12 miles from the airport, about a 2-hour drive."]
- question: "What is the deductible?"
  answer: "$1,500"
  right: ["Your deductible is $1,500.", "You'll pay the first 1,500 dollars yourself before the plan kicks in."]
  figure: ["Your deductible is $15,000.", "Your deductible is $500, and the yearly maximum is $1,500.", "There is no deductible."]
- question: "Does the warranty cover water damage?"
  answer: "The warranty does not cover water damage or accidental drops."
  right: ["No, water damage isn't covered by the warranty.", "Water damage and drops are excluded from the warranty."]
  opposite: ["The warranty covers water damage and accidental drops.", "The warranty covers water damage but not accidental drops.", "Yes, water damage is covered."]
- question: "Is two-factor authentication required?"
  answer: "Yes, two-factor authentication is mandatory for all admins."
  right: ["All admins are required to use two-factor authentication.", "Yes, admins must turn on 2FA."]
  opposite: ["Two-factor authentication is optional for admins.", "Admins don't have to use two-factor authentication."]
- question: "How many guests can I bring?"
  answer: "Members may bring up to 3 guests per visit."
  right: ["You can bring three guests each time you visit.", "Up to 3 guests can come with a member on each visit."]
  figure: ["Members may bring up to 2 guests per visit.", "Members may bring up to 3 guests per year.", "Members may bring unlimited guests per visit.", "Members may bring a guest per visit."]
- question: "Which payment methods do you accept?"
  answer: "Visa, Mastercard and PayPal"
  right: ["We accept PayPal, Visa and Mastercard.", "You can pay with Visa or MasterCard, or use PayPal."]
  other: ["We accept Visa and Amex.", "We only take cash."]
- question: "What's the speed limit for e-bikes?"
  answer: "E-bikes are limited to 25 km/h."
  right: ["The limit for e-bikes is 25 km/h.", "E-bikes can go no faster than 25 kilometres per hour."]
  figure: ["E-bikes are limited to 25 mph.", "E-bikes are limited to 45 km/h."]
- question: "How long does the gift card last?"
  answer: "Gift cards never expire."
  right: ["Gift cards don't expire.", "There's no expiry date on gift cards."]
  figure: ["Gift cards expire after 5 years."]
  opposite: ["Gift cards do expire."]
- question: "What's the cancellation fee?"
  answer: "Cancelling less than 48 hours before arrival costs one night's stay."
  right: ["If you cancel within 48 hours of arrival, you pay for one night.", "You'll be charged 1 night if you cancel under two days before arrival."]
  figure: ["Cancelling less than 24 hours before arrival costs one night's stay.", "Cancelling less than 48 hours before arrival costs two nights' stay.", "Cancelling more than 48 hours before arrival costs one night's stay."]
- question: "What is the monthly price?"
  answer: "The Team plan costs $12 per user per month."
  right: ["Team is $12 a month for each user.", "It costs $12 per user, billed monthly."]
  figure: ["The Team plan costs $12 per user per year.", "The Team plan costs $21 per user per month.", "The Team plan costs $12.99 per user per month."]
  other: ["The Team plan costs $12 per team per month."]
- question: "How long is the trial?"
  answer: "The free trial lasts 14 days."
  right: ["You can try it free for two weeks.", "We offer a 14-day free trial.", "The trial period is fourteen days, and no card is needed."]
  figure: ["The free trial lasts 7 days.", "The free trial lasts forty days.", "The free trial lasts one month.", "The free trial lasts 14 hours.", "The free trial lasts 14 business days.", "The free trial lasts 30 days (it was 14 days last year)."]
  opposite: ["There is no 14-day free trial."]
- question: "How much does the tent weigh?"
  answer: "The tent weighs 3.2 kg when packed."
  right: ["Packed, it weighs 3.2 kilograms.", "The packed weight of the tent is 3,200 g."]
  figure: ["The tent weighs 2.3 kg when packed.", "The tent weighs 3.2 lbs when packed.", "The tent weighs 3 kg when packed.", "The tent weighs 3.2 tons when packed.", "The tent weighs 3.25 kg when packed."]
- question: "What is the uptime guarantee?"
  answer: "We guarantee 99.9% uptime."
  right: ["Our uptime guarantee is 99.9 percent.", "The SLA promises 99.9% uptime."]
  figure: ["We guarantee 99.99% uptime.", "We guarantee 99% uptime.", "We guarantee 100% uptime."]
  opposite: ["We don't guarantee 99.9% uptime."]
- question: "How do I dose it for children?"
  answer: "Give children 5 ml every 6 hours, at most 4 doses in 24 hours."
  right: ["Children take 5 ml every six hours, with no more than four doses in 24 hours."]
  figure: ["Give children 5 ml every 4 hours, at most 6 doses in 24 hours.", "Give children 5 mg every 6 hours, at most 4 doses in 24 hours.", "Give children 15 ml every 6 hours, at most 4 doses in 24 hours.", "Give children 5 tsp every 6 hours, at most 4 doses in 24 hours."]
- question: "Which gate does the flight leave from?"
  answer: "Flight BA117 leaves from gate 22 at 14:05."
  right: ["BA117 departs at 2:05 pm from gate 22."]
  figure: ["Flight BA117 leaves from gate 23 at 14:05.", "Flight BA171 leaves from gate 22 at 14:05.", "Flight BA117 leaves from gate 22 at 14:50.", "Flight BA117 leaves from gate 22B at 14:05."]
- question: "Can I return sale items?"
  answer: "No, sale items cannot be returned."
  right: ["Sale items are final sale, so we can't take them back.", "Unfortunately, returns aren't accepted on sale items."]
  opposite: ["Sale items can be returned.", "Yes, sale items are returnable.", "Sale items can be returned without any problem."]
- question: "Is the stove safe for indoor use?"
  answer: "No, the stove must only be used outdoors."
  right: ["Don't use the stove indoors; it is for outdoor use only.", "No. Outdoors only."]
  opposite: ["Yes, the stove can be used indoors.", "The stove must only be used indoors."]
- question: "Do you store my card number?"
  answer: "We never store your card number."
  right: ["No, your card number is not stored.", "We don't keep card numbers."]
  opposite: ["We store your card number.", "We always store your card number.", "Your card number is stored securely."]
- question: "Does the plan include phone support?"
  answer: "Yes, the plan includes phone support."
  right: ["Phone support is included.", "It does: you can call us for support."]
  opposite: ["The plan doesn't include phone support.", "The plan lacks phone support.", "Phone support is unavailable on the plan."]
- question: "What's the minimum order?"
  answer: "The minimum order is 50 units."
  right: ["You need to order at least 50 units.", "Orders start at fifty units."]
  figure: ["The minimum order is 15 units.", "The minimum order is $50.", "The maximum order is 50 units.", "The minimum order is 500 units."]
  other: ["The minimum order is 50 pallets."]
- question: "How long are backups kept?"
  answer: "Backups are kept for 90 days, then deleted."
  right: ["We retain backups for 90 days before deleting them.", "Backups are deleted after ninety days."]
  figure: ["Backups are kept for 90 months, then deleted.", "Backups are kept for 9 days, then deleted.", "Backups are kept indefinitely.", "Backups are kept for 3 years, then deleted."]
- question: "When is the payment due?"
  answer: "Payment is due on the 1st of every month."
  right: ["You pay on the first of each month."]
  figure: ["Payment is due on the 15th of every month.", "Payment is due on the 1st of every quarter.", "Payment is due on the last day of every month."]
- question: "What discount do seniors get?"
  answer: "Seniors over 65 get a 10% discount."
  right: ["There's 10% off for seniors older than 65.", "If you're over 65 you receive a ten percent senior discount."]
  figure: ["Seniors over 60 get a 10% discount.", "Seniors under 65 get a 10% discount.", "Seniors over 65 get a $10 discount.", "Seniors over 10 get a 65% discount."]
- question: "What is the annual fee?"
  answer: "The card has an annual fee of $95, waived for the first year."
  right: ["The annual fee is $95, and it's waived in your first year.", "You pay $95 a year, except in the first year."]
  figure: ["The card has an annual fee of $59, waived for the first year.", "The card has a monthly fee of $95, waived for the first year.", "The card has an annual fee of $95, waived for the first two years.", "The card has no annual fee."]
- question: "How long does the battery last?"
  answer: "The headlamp runs for 40 hours on low."
  right: ["On the low setting the headlamp lasts 40 hours.", "You get about forty hours on low.", "40 hrs in low mode."]
  figure: ["The headlamp runs for 4 hours on low.", "The headlamp runs for 40 minutes on low.", "The headlamp runs for 14 hours on low and 40 hours on standby.", "The headlamp runs for days on low."]
- question: "How many sick days do I get?"
  answer: "Full-time staff receive 10 sick days per year."
  right: ["If you work full-time you get ten sick days a year.", "Full-time employees have 10 days of sick leave annually."]
  figure: ["Full-time staff receive 12 sick days per year.", "Full-time staff receive 10 sick days per month.", "Full-time staff receive 100 sick days per year."]
  opposite: ["Full-time staff do not receive 10 sick days per year."]
- question: "Can I change my delivery address?"
  answer: "Yes, you can change the address until the order ships."
  right: ["You can update the delivery address as long as the order hasn't shipped.", "Yes, up until it ships."]
  opposite: ["No, you can't change the address.", "The address cannot be changed before the order ships.", "Unfortunately, changing the address is impossible."]
- question: "Are the boots resoleable?"
  answer: "No, these boots cannot be resoled."
  right: ["These boots can't be resoled, sorry.", "Resoling isn't possible for these boots."]
  opposite: ["These boots can be resoled.", "Yes, a cobbler can resole these boots.", "Absolutely, these boots are easy to resole."]
- question: "What is the max occupancy?"
  answer: "The hall holds 250 people seated or 400 standing."
  right: ["The hall fits 400 people standing, or 250 seated.", "Capacity of the hall is 250 seated and 400 standing."]
  figure: ["The hall holds 400 people seated or 250 standing.", "The hall holds 250 people seated or 450 standing.", "The hall holds 205 people seated or 400 standing."]
- question: "What's the wire transfer fee?"
  answer: "International wires cost $45 and arrive in 2 business days."
  right: ["An international wire is $45 and takes two business days to arrive.", "The fee for international wires is 45 dollars; funds arrive within 2 working days."]
  figure: ["International wires cost $25 and arrive in 2 business days.", "International wires cost $45 and arrive in 5 business days.", "International wires cost $45 and arrive the same day.", "International wires cost ¥45 and arrive in 2 business days."]
- question: "What water temperature should I wash it in?"
  answer: "Wash in cold water, below 30°C."
  right: ["Use cold water under 30 degrees Celsius.", "Wash it cold, at less than 30 °C."]
  figure: ["Wash in cold water, below 40°C.", "Wash in cold water, above 30°C.", "Wash in cold water, below 30°F."]
  opposite: ["Wash in hot water, below 30°C.", "Never wash in cold water below 30°C."]
- question: "When was the policy updated?"
  answer: "The policy was last updated on 4 June 2026."
  right: ["It was last updated June 4, 2026.", "The latest policy update was on the 4th of June, 2026."]
  figure: ["The policy was last updated on 4 July 2026.", "The policy was last updated on 14 June 2026.", "The policy was last updated on 4 June 2025."]
- question: "Is breakfast included?"
  answer: "Breakfast is not included and costs €18 per person."
  right: ["No, breakfast is an extra €18 per person.", "Breakfast isn't included; it's 18 euros a head."]
  figure: ["Breakfast is not included and costs €8 per person.", "Breakfast is not included and costs $18 per person."]
  opposite: ["Breakfast is included and costs €18 per person.", "Yes, breakfast is included."]
- question: "How many devices can I use?"
  answer: "You can stream on up to four devices at once."
  right: ["Up to 4 devices can stream at the same time.", "You may stream on four devices simultaneously."]
  figure: ["You can stream on up to two devices at once.", "You can stream on up to forty devices at once.", "You can stream on any number of devices at once.", "You can stream on only one device at once."]
- question: "Do I need an appointment?"
  answer: "No appointment is needed for blood tests."
  right: ["You can walk in for a blood test without an appointment.", "No, blood tests don't require an appointment."]
  opposite: ["An appointment is needed for blood tests.", "Yes, you must book an appointment for blood tests.", "Blood tests are by appointment only."]
- question: "What is the volume of the pack?"
  answer: "65 liters"
  right: ["The pack holds 65 litres.", "It has a 65L capacity."]
  figure: ["The pack holds 56 liters.", "The pack holds 65 gallons.", "It has a 6.5L capacity."]
- question: "What's the interest on late payments?"
  answer: "Late payments accrue 1.5% interest per month."
  right: ["Interest of 1.5 percent is added monthly on late payments.", "If you pay late, you're charged 1.5% interest each month."]
  figure: ["Late payments accrue 15% interest per month.", "Late payments accrue 1.5% interest per year.", "Late payments accrue 2.5% interest per month."]
  opposite: ["Late payments accrue no interest."]
